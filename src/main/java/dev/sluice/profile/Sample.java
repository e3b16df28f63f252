package dev.sluice.profile;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An even sample of a column's values, and its few lowest and highest, which a sample would miss. */
final class Sample {
    private static final int BINS = 12;
    private static final int EXTREMES = 3;
    private static final int FENCE_RANGES = 3;
    private static final int FEWEST_FOR_OUTLIERS = 10;

    private final double[] kept;
    private final SplittableRandom random = new SplittableRandom(1);
    private final Extremes lowest = new Extremes(-1);
    private final Extremes highest = new Extremes(1);
    private long seen;

    private static final class Extremes {
        private final int direction;
        private final TreeMap<Double, Object> values = new TreeMap<>();
        private double bar = Double.NEGATIVE_INFINITY;

        Extremes(int direction) {
            this.direction = direction;
        }

        void add(double place, Object value) {
            if (place * direction > bar) {
                values.put(place * direction, value);
                if (values.size() > EXTREMES) {
                    bar = values.firstKey();
                    values.remove(bar);
                }
            }
        }

        Stream<String> beyond(double fence) {
            return values.tailMap(fence * direction, false).descendingMap().values().stream()
                    .map(Shown::text);
        }
    }

    Sample(int capacity) {
        kept = new double[capacity];
    }

    void add(Object value) {
        double place = Axis.place(value);
        if (!Double.isFinite(place)) {
            return;
        }
        long at = seen < kept.length ? seen : random.nextLong(seen + 1);
        if (at < kept.length) {
            kept[(int) at] = place;
        }
        seen++;
        lowest.add(place, value);
        highest.add(place, value);
    }

    Spread spread(Axis axis) {
        int size = (int) Math.min(seen, kept.length);
        if (size == 0) {
            return Spread.NONE;
        }
        double[] sorted = Arrays.stream(kept, 0, size).sorted().toArray();
        double range = sorted[size * 3 / 4] - sorted[size / 4];
        double reach = range > 0 && size >= FEWEST_FOR_OUTLIERS ? FENCE_RANGES * range : Double.POSITIVE_INFINITY;
        double low = sorted[size / 4] - reach;
        double high = sorted[size * 3 / 4] + reach;
        double[] usual = Arrays.stream(sorted)
                .filter(place -> place >= low && place <= high)
                .toArray();
        double weight = (double) seen / size;
        List<String> farthest =
                Stream.concat(lowest.beyond(low), highest.beyond(high)).toList();
        long outliers = Math.max(farthest.size(), Math.round((size - usual.length) * weight));
        return new Spread(
                axis.label(sorted[(size - 1) / 2]), bins(usual, axis, weight), outliers, farthest, seen == size);
    }

    private static List<ColumnProfile.Count> bins(double[] sorted, Axis axis, double weight) {
        double start = sorted[0];
        double span = sorted[sorted.length - 1] - start;
        double width = axis.isWhole() ? Math.ceil((span + 1) / BINS) : span / BINS;
        if (span == 0 || !Double.isFinite(width)) {
            return List.of();
        }
        long[] counts = new long[axis.isWhole() ? Math.min(BINS, (int) (span / width) + 1) : BINS];
        for (double place : sorted) {
            counts[Math.min(counts.length - 1, (int) ((place - start) / width))]++;
        }
        return IntStream.range(0, counts.length)
                .mapToObj(bin ->
                        new ColumnProfile.Count(axis.label(start + bin * width), Math.round(counts[bin] * weight)))
                .toList();
    }
}
