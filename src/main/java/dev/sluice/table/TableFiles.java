package dev.sluice.table;

import dev.sluice.fault.Mistake;
import dev.sluice.option.Suggestion;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A project's table files as they were at one moment. */
public record TableFiles(Map<String, TableFile> tables, Map<String, SummaryFile> summaries, List<Mistake> mistakes) {

    /** Reads every {@code *.table.yaml} under the project's {@code routes}. A wrong file adds to the mistakes. */
    public static TableFiles read(Path project, ZoneId zone) {
        throw new UnsupportedOperationException();
    }

    public Optional<TableFile> find(String name) {
        return Optional.ofNullable(tables.get(name));
    }

    public TableFile table(String name) {
        return find(name).orElseThrow(() -> Suggestion.unknown("table file", name, tables.keySet()));
    }

    public SummaryFile summary(String name) {
        return Optional.ofNullable(summaries.get(name))
                .orElseThrow(() -> Suggestion.unknown("summary", name, summaries.keySet()));
    }

    public List<SummaryFile> summariesOf(String table) {
        return summaries.values().stream()
                .filter(summary -> summary.detail().equals(table))
                .toList();
    }
}
