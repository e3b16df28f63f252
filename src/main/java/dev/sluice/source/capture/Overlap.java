package dev.sluice.source.capture;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/** Passes over the changes that a table's snapshot has already, where that was taken ahead of the route's offset. */
final class Overlap {
    private final Log log;
    private final Map<String, String> snapshots = new HashMap<>();
    private final Map<String, List<Event>> undecided = new HashMap<>();

    Overlap(Log log, List<SourceTable> tables, Bookmark from) {
        this.log = log;
        String offset = from.find(Bookmark.OFFSET).orElseThrow();
        for (SourceTable table : tables) {
            from.find(Bookmark.SINCE + table.id())
                    .filter(since -> !log.hasReached(offset, since))
                    .ifPresent(since -> snapshots.put(table.id(), since));
        }
    }

    boolean covers(SourceTable table) {
        return !snapshots.isEmpty() && snapshots.containsKey(table.id());
    }

    /** Where the events go that the log has for the table at this place. */
    Consumer<Event> of(SourceTable table, long place, Consumer<Event> out) {
        if (!covers(table)) {
            return out;
        }
        return switch (log.side(place, Objects.requireNonNull(snapshots.get(table.id())))) {
            case BEFORE -> event -> {};
            case UNKNOWN -> undecided.computeIfAbsent(table.id(), id -> new ArrayList<>())::add;
            case AFTER -> {
                release(table.id(), out);
                yield out;
            }
        };
    }

    /** A transaction ends at the offset. */
    void commit(String offset, Consumer<Event> out) {
        Map.copyOf(snapshots).forEach((table, since) -> {
            if (log.hasReached(since, offset)) {
                undecided.remove(table);
            }
            if (log.hasReached(offset, since)) {
                release(table, out);
            }
        });
    }

    private void release(String table, Consumer<Event> out) {
        undecided.getOrDefault(table, List.of()).forEach(out);
        undecided.remove(table);
        snapshots.remove(table);
        out.accept(new Event.Entry(Bookmark.SINCE + table, ""));
    }
}
