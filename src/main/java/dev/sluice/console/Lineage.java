package dev.sluice.console;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sluice.camel.RouteSketch;
import dev.sluice.option.Option;
import dev.sluice.project.Connections;
import dev.sluice.table.SummaryFile;
import dev.sluice.table.TableFiles;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** What feeds what, as the route and table files tell it. */
public final class Lineage {
    /** A table that a query reads. Names that the query itself defines are taken out afterwards. */
    private static final Pattern READ = Pattern.compile("(?i)\\b(?:from|join)\\s+([\\w.\"`]+)|,\\s*([\\w.\"`]+)");

    private static final Pattern NAMED = Pattern.compile("(?i)\\b(\\w+)\\s+as\\s*\\(");
    private static final Pattern NO_TABLE =
            Pattern.compile("(?i)'[^']*'|\\b(?:extract|substring|trim)\\s*\\([^()]*\\)|\\bdistinct\\s+from\\b");

    private final Set<Node> nodes = new LinkedHashSet<>();
    private final Set<Edge> edges = new LinkedHashSet<>();
    private final TableFiles tables;
    private final Set<String> known = new HashSet<>();

    public enum Kind {
        SOURCE,
        ROUTE,
        TABLE,
        SUMMARY,
        OUTPUT
    }

    public record Node(Kind kind, String name) {
        String id() {
            return Option.word(kind) + ":" + name;
        }
    }

    /** @param how {@code read}, {@code lookup}, {@code call}, {@code summary}, or the way of writing */
    public record Edge(Node from, Node to, String how) {}

    public Lineage(List<RouteSketch> routes, TableFiles tables) {
        this.tables = tables;
        known.addAll(tables.checks().keySet());
        routes.forEach(route -> route.steps("load").forEach(load -> known.add(load.argument())));
        routes.forEach(route -> add(route, routes));
        for (SummaryFile summary : tables.summaries().values()) {
            if (nodes.contains(table(summary.detail())) || !nodes.contains(table(summary.name()))) {
                link(table(summary.detail()), table(summary.name()), "summary");
            }
        }
        tables.tables().keySet().forEach(name -> nodes.add(table(name)));
    }

    public List<Node> nodes() {
        return List.copyOf(nodes);
    }

    public List<Edge> edges() {
        return List.copyOf(edges);
    }

    JsonNode json() {
        ObjectNode json = JsonRows.object();
        ArrayNode allNodes = json.putArray("nodes");
        nodes.forEach(node -> allNodes.addObject()
                .put("id", node.id())
                .put("kind", Option.word(node.kind()))
                .put("name", node.name()));
        ArrayNode allEdges = json.putArray("edges");
        edges.forEach(edge -> allEdges.addObject()
                .put("from", edge.from().id())
                .put("to", edge.to().id())
                .put("how", edge.how()));
        return json;
    }

    private void add(RouteSketch route, List<RouteSketch> all) {
        Node self = new Node(Kind.ROUTE, route.id());
        nodes.add(self);
        if (!route.isTriggered()) {
            link(new Node(Kind.SOURCE, route.from()), self, "read");
        }
        for (RouteSketch.Line step : route.steps()) {
            switch (step.kind()) {
                case "extract" -> sourcesOf(step).forEach(source -> link(source, self, "read"));
                case "fetch" -> link(new Node(Kind.SOURCE, step.argument()), self, "read");
                case "enrich" -> link(table(step.argument()), self, "lookup");
                case "load" -> link(self, table(step.argument()), step.options().getOrDefault("mode", "append"));
                case "export", "send" -> link(self, new Node(Kind.OUTPUT, step.argument()), step.kind());
                default -> {}
            }
        }
        all.stream()
                .filter(other -> route.sendsTo().contains(other.from()))
                .forEach(other -> link(self, new Node(Kind.ROUTE, other.id()), "call"));
    }

    private List<Node> sourcesOf(RouteSketch.Line extract) {
        String table = extract.options().get("table");
        boolean isInWarehouse = extract.argument().equals(Connections.WAREHOUSE);
        Set<String> names =
                table == null ? tablesIn(extract.options().getOrDefault("query", ""), isInWarehouse) : Set.of(table);
        return names.isEmpty()
                ? List.of(new Node(Kind.SOURCE, extract.argument()))
                : names.stream()
                        .map(name ->
                                isInWarehouse ? table(name) : new Node(Kind.SOURCE, extract.argument() + "." + name))
                        .toList();
    }

    /** After a comma a name may as well be a column's, so only one of the project's tables counts there. */
    private Set<String> tablesIn(String query, boolean isInWarehouse) {
        Set<String> names = new LinkedHashSet<>();
        READ.matcher(NO_TABLE.matcher(query).replaceAll(" ")).results().forEach(found -> {
            boolean isSure = found.group(1) != null;
            String name = found.group(isSure ? 1 : 2).replaceAll("[\"`]", "");
            if (isSure || (isInWarehouse && known.contains(name))) {
                names.add(name);
            }
        });
        NAMED.matcher(query).results().forEach(named -> names.remove(named.group(1)));
        return names;
    }

    private Node table(String name) {
        return new Node(tables.summaries().containsKey(name) ? Kind.SUMMARY : Kind.TABLE, name);
    }

    private void link(Node from, Node to, String how) {
        nodes.add(from);
        nodes.add(to);
        edges.add(new Edge(from, to, how));
    }
}
