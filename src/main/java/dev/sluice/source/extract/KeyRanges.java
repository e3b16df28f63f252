package dev.sluice.source.extract;

import dev.sluice.fault.Mistake;
import dev.sluice.record.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/** Reads a relation on several connections at once, each taking a range of its key. */
final class KeyRanges {
    private KeyRanges() {}

    static SourceColumn column(Relation relation, List<String> key) {
        return key.stream()
                .findFirst()
                .map(relation::column)
                .filter(column -> column.type().isExactNumber())
                .orElseThrow(
                        () -> new Mistake("parallel needs a key that starts with a number; name one with key=COLUMN"));
    }

    static void read(Relation relation, Scan scan, Sql condition, int parts) {
        List<Sql> ranges = ranges(relation, column(relation, scan.key()), condition, parts);
        Supplier<Database> twins = relation.database().twins();
        ExecutorService threads = Executors.newFixedThreadPool(parts);
        try {
            CompletionService<Sql> done = new ExecutorCompletionService<>(threads);
            List<Future<Sql>> reads = ranges.stream()
                    .map(range -> done.submit(
                            () -> {
                                try (Database twin = twins.get()) {
                                    scan.read(relation.on(twin), condition.and(range));
                                }
                            },
                            range))
                    .toList();
            for (int i = 0; i < reads.size(); i++) {
                done.take().get();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
        } finally {
            threads.shutdownNow();
        }
    }

    /** The first and the last are open, so that together they hold every row. */
    private static List<Sql> ranges(Relation relation, SourceColumn column, Sql condition, int parts) {
        BigDecimal least = number(relation.extreme("min", column, condition));
        BigDecimal width = number(relation.extreme("max", column, condition))
                .subtract(least)
                .divideToIntegralValue(BigDecimal.valueOf(parts));
        String key = relation.refer(column);
        IntFunction<Object> start = part -> {
            BigInteger value =
                    least.add(width.multiply(BigDecimal.valueOf(part))).toBigInteger();
            return value.bitLength() < Long.SIZE ? (Object) value.longValue() : new BigDecimal(value);
        };
        List<Sql> ranges = new ArrayList<>(List.of(Sql.of("(%s < ? or %1$s is null)".formatted(key), start.apply(1))));
        for (int part = 1; part < parts; part++) {
            Sql from = Sql.of(key + " >= ?", start.apply(part));
            ranges.add(part == parts - 1 ? from : from.and(Sql.of(key + " < ?", start.apply(part + 1))));
        }
        return ranges;
    }

    private static BigDecimal number(Optional<Object> value) {
        return new BigDecimal(
                value.filter(Number.class::isInstance).map(Values::text).orElse("0"));
    }
}
