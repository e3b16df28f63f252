package dev.sluice.step;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Rows of a dimension in memory, by key. A row that has no period is valid at all times. */
final class Versions {
    /** Few distinct values, as in a category or a level, are stored once. */
    private static final int MOST_SHARED = 4096;

    private static final int BYTES_A_ROW = 120;
    private static final int BYTES_A_VALUE = 48;

    private final Map<Object, Version> byKey = new HashMap<>();
    private final Map<List<@Nullable Object>, @Nullable Object[]> shared = new HashMap<>();
    private long bytes;

    /** Valid from {@code from} up to, not including, {@code to}, in microseconds; {@code other} has the same key. */
    static final class Version {
        final @Nullable Object[] taken;
        final long from;
        final long to;
        final @Nullable Version other;

        Version(@Nullable Object[] taken, long from, long to, @Nullable Version other) {
            this.taken = taken;
            this.from = from;
            this.to = to;
            this.other = other;
        }

        /** The first that is valid then, from the given one on. */
        static @Nullable Version validAt(@Nullable Version first, long time) {
            Version version = first;
            while (version != null && (time < version.from || time >= version.to)) {
                version = version.other;
            }
            return version;
        }
    }

    void add(Object key, @Nullable Object[] taken, long from, long to) {
        @Nullable Object[] stored = shared.get(Arrays.asList(taken));
        if (stored == null) {
            stored = taken;
            for (Object value : taken) {
                bytes += size(value);
            }
            if (shared.size() < MOST_SHARED) {
                shared.put(Arrays.asList(taken), taken);
            }
        }
        bytes += BYTES_A_ROW + (key instanceof Long ? 0 : size(key.toString()));
        byKey.put(key, new Version(stored, from, to, byKey.get(key)));
    }

    @Nullable
    Version of(Object key) {
        return byKey.get(key);
    }

    /** Roughly how much of the heap they take. */
    long bytes() {
        return bytes;
    }

    private static long size(@Nullable Object value) {
        long length = value instanceof byte[] binary
                ? binary.length
                : value == null ? 0 : 2L * value.toString().length();
        return BYTES_A_VALUE + length;
    }
}
