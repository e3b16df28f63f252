package dev.sluice.table;

import dev.sluice.record.Type;
import java.time.ZoneId;

/** Turns a value of any class into a value of one type, exactly or not at all. */
@FunctionalInterface
public interface Cast {
    /** Returns a value of the type, or an {@link Invalid}. */
    Object apply(Object value);

    /** A cast with no format and no rounding, for use by one thread. */
    static Cast to(Type type, ZoneId zone) {
        throw new UnsupportedOperationException();
    }

    /** @param why completes a sentence that starts with the value, for example "is not a whole number" */
    record Invalid(String rule, String why) {}
}
