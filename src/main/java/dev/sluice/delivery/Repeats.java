package dev.sluice.delivery;

import dev.sluice.record.Values;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * Tells which rows may repeat an earlier row's key, so that SQL need rank only those. It is a Bloom filter: it may
 * suspect a new key, more often as it fills, but it never misses a repeat, and its memory is bounded.
 */
final class Repeats {
    private static final int SMALL_WORDS = 1 << 13;
    private static final int LARGE_WORDS = 1 << 21;
    private static final long MIXER = 0x9E3779B97F4A7C15L;

    private final long[] small = new long[SMALL_WORDS];
    private long @Nullable [] large;
    private long keys;

    /** Adds the key made of these columns, and says whether it may have been there. */
    boolean add(@Nullable Object[] values, int[] columns) {
        long hash = 0;
        for (int column : columns) {
            hash = mix(hash + hash(values[column]));
        }
        long bits = 1L << hash | 1L << (hash >>> 6) | 1L << (hash >>> 12) | 1L << (hash >>> 18);
        int word = (int) (hash >>> 32);
        if (++keys == 2 * SMALL_WORDS) {
            large = new long[LARGE_WORDS];
        }
        long[] filter = large == null ? small : large;
        boolean suspect = has(small, word, bits) || has(filter, word, bits);
        filter[word & (filter.length - 1)] |= bits;
        return suspect;
    }

    private static boolean has(long[] filter, int word, long bits) {
        return (filter[word & (filter.length - 1)] & bits) == bits;
    }

    /** Equal for values that SQL takes as equal. */
    private static long hash(@Nullable Object value) {
        if (value == null) {
            return 0;
        }
        if (value instanceof Long number) {
            return number;
        }
        String text = Values.text(value instanceof BigDecimal number ? number.stripTrailingZeros() : value);
        long hash = text.length();
        for (int i = 0; i < text.length(); i++) {
            hash = (hash ^ text.charAt(i)) * MIXER;
        }
        return hash;
    }

    private static long mix(long value) {
        long mixed = (value ^ (value >>> 32)) * MIXER;
        mixed = (mixed ^ (mixed >>> 29)) * MIXER;
        return mixed ^ (mixed >>> 32);
    }
}
