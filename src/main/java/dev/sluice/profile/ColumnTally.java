package dev.sluice.profile;

import dev.sluice.record.Keys;
import dev.sluice.table.Cast;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import org.jspecify.annotations.Nullable;

/** Gathers the figures of one column. The more columns there are, the less memory each gets. */
final class ColumnTally {
    private final Proposal column;
    private final Distinct distinct;
    private final Frequent frequent;
    private final Sample sample;
    private long present;
    private long missing;
    private long invalid;
    private @Nullable Object least;
    private @Nullable Object greatest;

    ColumnTally(Proposal column, int columns) {
        this.column = column;
        distinct = new Distinct(Integer.highestOneBit(Math.min(1 << 16, (1 << 20) / columns)));
        frequent = new Frequent(Math.min(5_000, 50_000 / columns));
        sample = new Sample(column.isText() ? 0 : Math.min(50_000, 500_000 / columns));
    }

    /** Returns the value's hash. */
    long add(@Nullable Object value) {
        if (value == null) {
            missing++;
            return 0;
        }
        if (value instanceof Cast.Invalid) {
            invalid++;
            return 0;
        }
        present++;
        long hash = hash(value);
        distinct.add(hash);
        frequent.add(hash, value);
        if (!(value instanceof String)) {
            sample.add(value);
        }
        if (value instanceof Comparable) {
            least = least == null || compare(value, least) < 0 ? value : least;
            greatest = greatest == null || compare(value, greatest) > 0 ? value : greatest;
        }
        return hash;
    }

    boolean isFull() {
        return missing + invalid == 0;
    }

    boolean isUnique() {
        return isFull() && !distinct.hasRepeat();
    }

    ColumnProfile profile() {
        return new ColumnProfile(
                column.name(),
                column.type(),
                column.reason(),
                missing,
                invalid,
                distinct.hasRepeat() ? Math.min(present, distinct.count()) : present,
                distinct.isExact(),
                least == null ? "" : Shown.text(least),
                greatest == null ? "" : Shown.text(greatest),
                frequent.top(),
                frequent.isExact(),
                sample.spread(new Axis(column.type())));
    }

    /** Spelling a time out for its hash would take longer than all else. */
    private static long hash(Object value) {
        return value instanceof LocalDateTime time
                ? Keys.hash(time.toEpochSecond(ZoneOffset.UTC) * 1_000_000 + time.get(ChronoField.MICRO_OF_SECOND))
                : Keys.hash(value);
    }

    @SuppressWarnings("unchecked") // The values of a column are of one class.
    private static int compare(Object one, Object other) {
        return ((Comparable<Object>) one).compareTo(other);
    }
}
