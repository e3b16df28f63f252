package dev.sluice.source.capture;

import dev.sluice.source.Cut;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Events that wait for a delivery. */
final class Haul {
    private final List<Event> events = new ArrayList<>();
    private final Map<String, String> entries = new HashMap<>();
    private long bytes;

    void add(Event event) {
        if (event instanceof Event.Entry entry) {
            entries.put(entry.name(), entry.value());
        } else {
            events.add(event);
            bytes += event.size();
        }
    }

    List<Event> events() {
        return events;
    }

    Map<String, String> entries() {
        return entries;
    }

    long bytes() {
        return bytes;
    }

    boolean exceeds(Cut cut) {
        return events.size() >= cut.records() || bytes >= cut.bytes();
    }
}
