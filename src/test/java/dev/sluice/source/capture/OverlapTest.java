package dev.sluice.source.capture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.record.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OverlapTest {
    private final SourceTable table =
            new SourceTable("public", "item", List.of("id"), Schema.EMPTY, List.of(), "1", List.of());
    private final Log log = new PostgresLog(null, new CaptureOptions(Capture.Kind.POSTGRES, Map.of("tables", "item")));
    private final Overlap overlap =
            new Overlap(log, List.of(table), new Bookmark(Map.of("offset", "0/10", "since:public.item", "0/50")));
    private final List<Event> passed = new ArrayList<>();

    @Test
    void aTransactionThatBeganBeforeTheSnapshotAndEndedAfterItPassesWhole() {
        change(0x20, "in the snapshot");
        overlap.commit("0/40", passed::add);
        change(0x18, "began before");
        overlap.commit("0/60", passed::add);
        change(0x30, "began before, and ended later still");

        assertThat(messages()).containsExactly("began before", "began before, and ended later still");
    }

    @Test
    void oneThatEndsExactlyAtTheSnapshotIsInIt() {
        change(0x20, "in the snapshot");
        overlap.commit("0/50", passed::add);
        change(0x30, "after");

        assertThat(messages()).containsExactly("after");
    }

    @Test
    void aChangePastTheSnapshotLetsThoseHeldBackGoFirst() {
        change(0x40, "first");
        change(0x50, "second");

        assertThat(messages()).containsExactly("first", "second");
    }

    private void change(long place, String name) {
        overlap.of(table, place, passed::add).accept(new Event.Warning(name));
    }

    private List<String> messages() {
        return passed.stream()
                .filter(Event.Warning.class::isInstance)
                .map(event -> ((Event.Warning) event).message())
                .toList();
    }
}
