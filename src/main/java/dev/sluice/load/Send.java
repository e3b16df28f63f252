package dev.sluice.load;

import dev.sluice.delivery.Lane;
import dev.sluice.delivery.Loading;
import dev.sluice.delivery.Loading.Memory;
import dev.sluice.delivery.Outline;
import dev.sluice.delivery.Sink;
import dev.sluice.delivery.Staging;
import dev.sluice.fault.Mistake;
import dev.sluice.option.Option;
import dev.sluice.option.Options;
import java.util.List;
import java.util.Map;

/** {@code etl:send}: ends a delivery in the outbox, from where each record goes to a Camel endpoint. */
public record Send(String table, Options given) implements Sink {
    public static final List<Option<?>> OPTIONS = List.of(Posting.URI, Posting.DEAD_LETTER);

    public Send {
        Load.checkName(table);
    }

    @Override
    public void check(Outline outline) {
        refuseSummaries(outline, "etl:send");
    }

    /** For an ending that loads no table. */
    public static void refuseSummaries(Outline outline, String step) {
        if (!outline.summaries().isEmpty()) {
            throw new Mistake("etl:aggregate summarises a table, and %s loads none; end with etl:load".formatted(step));
        }
    }

    @Override
    public Repeat repeat() {
        return Repeat.SEEN_BEFORE;
    }

    @Override
    public Map<String, String> endpoints() {
        return Posting.endpoints(given, Posting.URI, Posting.DEAD_LETTER);
    }

    @Override
    public Loading open(Lane lane) {
        lane.requireStaging();
        Posting.arrange(lane);
        return new Loading() {
            @Override
            public void prepare(Staging staging) {}

            @Override
            public void merge(Staging staging) {}

            @Override
            public Memory memory(Staging staging, List<String> key, List<String> remembered) {
                return Memory.SEPARATE;
            }
        };
    }
}
