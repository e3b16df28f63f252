package dev.sluice.source.capture;

import dev.sluice.fault.Mistake;
import dev.sluice.option.Option;
import dev.sluice.option.Options;
import dev.sluice.option.Suggestion;
import dev.sluice.source.Cut;
import io.debezium.config.Field;
import io.debezium.connector.mariadb.MariaDbConnectorConfig;
import io.debezium.connector.postgresql.PostgresConnectorConfig;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.text.CaseUtils;

/** The options of a capture: Sluice's own, and those of Debezium under the names that Camel gives them. */
public final class CaptureOptions {
    static final Option<List<String>> TABLES = Option.names(
                    "tables", "The tables to capture, each with its schema if that is not the connection's.")
            .required();
    static final Option<String> SNAPSHOT_MODE = Option.of(
                    "snapshotMode",
                    "Whether the rows that a table has at the start are loaded, or only later changes.",
                    "initial or no_data",
                    CaptureOptions::snapshotMode)
            .orElse("initial");
    static final Option<Integer> HEARTBEAT = Option.number(
                    "heartbeatIntervalMs", "How often the position moves on while the captured tables are idle.", 100)
            .orElse("10000");
    static final Option<String> PUBLICATION = Option.text(
            "publicationName", "For PostgreSQL: a publication that others keep. Default: Sluice keeps its own.");
    public static final List<Option<?>> OPTIONS = Stream.<Option<?>>concat(
                    Stream.of(TABLES, SNAPSHOT_MODE, HEARTBEAT, PUBLICATION), Cut.OPTIONS.stream())
            .toList();

    private static final String ADDITIONAL = "additionalProperties.";
    /** Debezium's settings that have a part of the user's choosing in their name. */
    private static final Pattern OPEN_NAMES = Pattern.compile("""
            column\\.(mask\\.with|truncate\\.to)\\.\\d+\\.chars | column\\.mask\\.hash\\..+\\.with\\.salt\\..+
            | snapshot\\.select\\.statement\\.overrides\\..+ | driver\\..+""", Pattern.COMMENTS);
    /** The others decide what a position means or what a value looks like. */
    private static final Pattern FREE = Pattern.compile("""
            column\\.(include|exclude)\\.list | skipped\\.operations | max\\..+ | min\\..+ | poll\\..+ | gtid\\..+
            | database\\.(ssl.*|server\\.id|initial\\.statements|query\\..+|tcpKeepAlive) | connect\\.timeout\\.ms
            | snapshot\\.(delay|fetch|lock|max|select|tables)\\..+ | snapshot\\.locking\\.mode | binlog\\..+
            | slot\\.(failover|stream\\.params) | status\\..+ | use\\..+""", Pattern.COMMENTS);

    private final Options own;
    private final Map<String, String> debezium = new TreeMap<>();

    CaptureOptions(Capture.Kind kind, Map<String, String> given) {
        List<Option<?>> declared = OPTIONS.stream()
                .filter(option -> kind == Capture.Kind.POSTGRES || !option.equals(PUBLICATION))
                .toList();
        List<String> names = declared.stream().map(Option::name).toList();
        Map<String, String> ours = new HashMap<>();
        given.forEach((name, value) -> {
            if (names.contains(name)) {
                ours.put(name, value);
            } else {
                debezium.put(setting(kind, name, names), value);
            }
        });
        own = Options.of(declared, ours);
    }

    List<String> tables() {
        return own.get(TABLES).stream().distinct().toList();
    }

    boolean takesRows() {
        return own.get(SNAPSHOT_MODE).equals("initial");
    }

    Duration heartbeat() {
        return Duration.ofMillis(own.get(HEARTBEAT));
    }

    Optional<String> publication() {
        return own.find(PUBLICATION);
    }

    Cut cut() {
        return Cut.of(own);
    }

    /** By Debezium's names. */
    Map<String, String> debezium() {
        return debezium;
    }

    private static String setting(Capture.Kind kind, String name, List<String> ours) {
        String plain = name.startsWith(ADDITIONAL) ? name.substring(ADDITIONAL.length()) : name;
        if (OPEN_NAMES.matcher(plain).matches()) {
            return plain;
        }
        List<String> known = new ArrayList<>(ours);
        for (Field field : kind == Capture.Kind.POSTGRES
                ? PostgresConnectorConfig.ALL_FIELDS
                : MariaDbConnectorConfig.ALL_FIELDS) {
            String camelName = CaseUtils.toCamelCase(field.name(), false, '.');
            boolean isFree = FREE.matcher(field.name()).matches();
            if (camelName.equalsIgnoreCase(name) || field.name().equals(plain)) {
                if (isFree) {
                    return field.name();
                }
                throw new Mistake(
                        "Sluice sets %s itself, from the connection, from tables= or to keep the capture exact; leave it out"
                                .formatted(name));
            }
            if (isFree) {
                known.add(camelName);
            }
        }
        throw Suggestion.unknown("option", name, known);
    }

    private static String snapshotMode(String mode) {
        if (!mode.equals("initial") && !mode.equals("no_data")) {
            throw new IllegalArgumentException();
        }
        return mode;
    }
}
