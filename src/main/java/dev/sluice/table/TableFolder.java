package dev.sluice.table;

import dev.sluice.fault.Mistake;
import dev.sluice.option.YamlNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One reading of the table files under {@code routes}. */
final class TableFolder {
    private static final Pattern FILE_NAME = Pattern.compile("(.+)\\.table\\.ya?ml");

    private final Path project;
    private final ZoneId zone;
    private final Set<Path> visited = new HashSet<>();
    private final Map<String, YamlNode> files = new TreeMap<>();
    private final Map<String, TableFile> tables = new TreeMap<>();
    private final Map<String, YamlNode> summaryFiles = new TreeMap<>();
    private final Map<String, SummaryFile> summaries = new TreeMap<>();
    private final List<Mistake> mistakes = new ArrayList<>();

    TableFolder(Path project, ZoneId zone) {
        this.project = project;
        this.zone = zone;
    }

    TableFiles read() {
        Path routes = project.resolve("routes");
        if (Files.isDirectory(routes)) {
            attempt(() -> walk(routes));
        }
        files.forEach((name, file) -> attempt(() -> {
            if (SummarySyntax.isSummary(file)) {
                file.allow(TableKeys.SUMMARY).get(TableKeys.SUMMARY_OF);
                summaryFiles.put(name, file);
            } else {
                tables.put(name, TableSyntax.read(name, file, zone));
            }
        }));
        summaryFiles.forEach((name, file) -> attempt(() -> {
            TableFile detail = tables.get(file.get(TableKeys.SUMMARY_OF));
            summaries.put(name, SummarySyntax.read(name, file, detail, zoneOf(name, List.of())));
        }));
        return new TableFiles(
                Collections.unmodifiableMap(tables), Collections.unmodifiableMap(summaries), List.copyOf(mistakes));
    }

    private void walk(Path folder) {
        try (Stream<Path> entries = Files.list(folder)) {
            if (visited.add(folder.toRealPath())) {
                entries.sorted().forEach(entry -> attempt(() -> visit(entry)));
            }
        } catch (IOException e) {
            throw new Mistake("the folder cannot be read (" + e.getClass().getSimpleName() + ")", e)
                    .at(folder.toString());
        }
    }

    /** Hidden entries are passed over: a Kubernetes ConfigMap holds each file a second time under {@code ..data}. */
    private void visit(Path entry) {
        String fileName = entry.getFileName().toString();
        Matcher name = FILE_NAME.matcher(fileName);
        if (fileName.startsWith(".")) {
            return;
        }
        if (Files.isDirectory(entry)) {
            walk(entry);
        } else if (name.matches()) {
            YamlNode file = YamlNode.read(project, entry);
            YamlNode earlier = files.putIfAbsent(name.group(1), file);
            if (earlier != null) {
                throw new Mistake("the table %s is also in %s; keep one file".formatted(name.group(1), earlier.file()))
                        .at(file.file());
            }
        }
    }

    /** The nearest zone stated on the way from a summary to its detail. The way must not lead in a circle. */
    private ZoneId zoneOf(String table, List<String> way) {
        YamlNode summary = summaryFiles.get(table);
        if (summary == null) {
            TableFile detail = tables.get(table);
            return detail == null ? zone : detail.zone();
        }
        List<String> longer = Stream.concat(way.stream(), Stream.of(table)).toList();
        if (way.contains(table)) {
            throw summary.get(TableKeys.SUMMARY_OF.name())
                    .mistake("summaries form a circle: " + String.join(" > ", longer));
        }
        ZoneId ofDetail = zoneOf(summary.get(TableKeys.SUMMARY_OF), longer);
        return summary.find(TableKeys.ZONE).orElse(ofDetail);
    }

    private void attempt(Runnable reading) {
        try {
            reading.run();
        } catch (Mistake e) {
            mistakes.add(e);
        }
    }
}
