package dev.sluice.reject;

import dev.sluice.delivery.BadTable;
import dev.sluice.record.Names;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The headings of an export. A record's columns are known by their {@link Names#fold folded} names. */
final class Headings {
    static final String SOURCE = "reject source";
    static final String POSITION = "reject position";
    static final String REASON = "reject reason";

    /** The column for a record that could not be split into columns. */
    static final String TEXT = "reject text";

    private static final String CLASH = "record ";

    private final List<String> own;
    private final Set<String> ownKeys;
    private final Map<String, String> keys = new HashMap<>();

    Headings(BadTable table) {
        // Ids are counted for each table, so the heading keeps one table's export out of another.
        own = List.of(table.name() + " id", SOURCE, POSITION, REASON);
        ownKeys = own.stream().map(Names::fold).collect(Collectors.toSet());
    }

    /** Those that are about the reject, and not its record. */
    List<String> own() {
        return own;
    }

    String id() {
        return own.get(0);
    }

    boolean isOwn(String heading) {
        return ownKeys.contains(key(heading));
    }

    String of(String column) {
        return isOwn(column) || key(column).isEmpty() ? CLASH + column : column;
    }

    /** The same for headings that mean the same. */
    String key(String heading) {
        return keys.computeIfAbsent(heading, Names::fold);
    }
}
