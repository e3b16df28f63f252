package dev.sluice.record;

import java.time.Instant;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What makes a row a change record. Its place in the log is its place in the delivery.
 *
 * @param at when the source committed it, if known
 */
public record Change(Operation operation, @Nullable Instant at) {
    public enum Operation {
        INSERT,
        UPDATE,
        DELETE;

        private final String word = name().toLowerCase(Locale.ROOT);

        /** As tables hold it. */
        public String word() {
            return word;
        }
    }
}
