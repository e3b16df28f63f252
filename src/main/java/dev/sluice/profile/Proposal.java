package dev.sluice.profile;

import dev.sluice.record.Type;
import dev.sluice.table.Cast;
import dev.sluice.table.Spellings;
import java.time.ZoneId;
import java.util.List;

/**
 * How a column is to be read: the keys of its field in a table file.
 *
 * @param decimalMark {@code point}, {@code comma}, or empty where it need not be said
 * @param reason why this type, where that is not plain; else empty
 */
record Proposal(String name, Type type, List<String> formats, String decimalMark, List<String> nulls, String reason) {
    static final String COMMA = "comma";

    static Proposal of(String name, Type type, String reason) {
        return new Proposal(name, type, List.of(), "", List.of(), reason);
    }

    Proposal withFormats(List<String> patterns) {
        return new Proposal(name, type, patterns, decimalMark, nulls, reason);
    }

    Proposal withMark(String mark) {
        return new Proposal(name, type, formats, mark, nulls, reason);
    }

    Proposal withNulls(List<String> words) {
        return new Proposal(name, type, formats, decimalMark, words, reason);
    }

    Cast cast(ZoneId zone) {
        return Spellings.cast(type, zone, formats, decimalMark.equals(COMMA));
    }

    boolean isText() {
        return type.equals(Type.TEXT);
    }
}
