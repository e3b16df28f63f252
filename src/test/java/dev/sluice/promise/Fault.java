package dev.sluice.promise;

import dev.sluice.testing.TestWarehouse;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** The kinds of fault. In a long run, those from which the service recovers quickly are the commonest. */
enum Fault {
    KILL(3, false),
    CUT_BEFORE_COMMIT(16, true),
    CUT_AFTER_COMMIT(16, true),
    WAREHOUSE_RESTART(1, true),
    SOURCE_RESTART(1, false),
    BROKER_RESTART(1, false),
    FULL_DISK(2, false),
    WAREHOUSE_FULL(1, true),
    PAUSE(1, true),
    RELOAD(8, false),
    TWO_ROUTES(9, false);

    private final int weight;
    private final boolean needsServer;

    Fault(int weight, boolean needsServer) {
        this.weight = weight;
        this.needsServer = needsServer;
    }

    /** Each kind that the warehouse can meet, enough kills for its share of the phases, and then more up to the count. */
    static List<Fault> plan(TestWarehouse warehouse, int kills, int count, Random random) {
        List<Fault> kinds = Arrays.stream(values())
                .filter(kind -> !kind.needsServer || warehouse != TestWarehouse.DUCKDB)
                .toList();
        List<Fault> deck = kinds.stream()
                .flatMap(kind -> Collections.nCopies(kind.weight, kind).stream())
                .toList();
        List<Fault> plan = new ArrayList<>(kinds);
        plan.addAll(Collections.nCopies(kills - 1, KILL));
        while (plan.size() < count) {
            plan.add(deck.get(random.nextInt(deck.size())));
        }
        Collections.shuffle(plan, random);
        return plan;
    }
}
