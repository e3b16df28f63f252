package dev.sluice.source.capture;

import dev.sluice.fault.Mistake;
import dev.sluice.record.Schema;
import dev.sluice.source.extract.SourceTypes;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.export.SslMode;

/** What the binary logs of MariaDB and MySQL share. */
abstract class Binlog implements Log {
    /** Server ids below this are left to real servers. */
    private static final long FIRST_SERVER_ID = 1L << 30;

    private static final Map<String, String> NEEDED = new TreeMap<>(Map.of(
            "log_bin", "ON",
            "binlog_format", "ROW",
            "binlog_row_image", "FULL",
            "log_bin_compress", "OFF",
            "binlog_row_value_options", ""));
    private static final Map<String, String> RIGHTS = new TreeMap<>(Map.of(
            "reload", "RELOAD",
            "replication slave", "REPLICATION (SLAVE|REPLICA)(,| ON)",
            "replication client", "REPLICATION CLIENT|BINLOG MONITOR"));

    private static final String UNREADABLE_COLUMNS = """
            select concat(table_name, '.', column_name, ' is ', data_type, ', which Debezium cannot read; use etl:extract')
            from information_schema.columns
            where table_schema = ? and table_name = ? and data_type in ('inet4', 'inet6')""";

    final Server server;
    private final CaptureOptions options;

    Binlog(Server server, CaptureOptions options) {
        this.server = server;
        this.options = options;
    }

    /** The connector's class, and what else is its own. */
    abstract Map<String, String> connector(SslMode encryption);

    @Override
    public List<SourceTable> inspect(String slot) {
        List<String> lacks = new ArrayList<>();
        for (List<String> variable : server.rows("show global variables where variable_name in ('%s')"
                .formatted(String.join("', '", NEEDED.keySet())))) {
            String needed = NEEDED.get(variable.get(0));
            if (!variable.get(1).equals(needed)) {
                lacks.add("%s is %s; set it to '%s'".formatted(variable.get(0), variable.get(1), needed));
            }
        }
        List<String> grants = server.texts("show grants").stream()
                .filter(grant -> grant.contains(" ON *.* "))
                .toList();
        RIGHTS.forEach((right, spelling) -> {
            if (grants.stream()
                    .noneMatch(Pattern.compile("ALL PRIVILEGES|" + spelling).asPredicate())) {
                lacks.add("the user lacks a right; run: grant %s on *.* to the user".formatted(right));
            }
        });
        List<SourceTable> tables = new ArrayList<>();
        for (String name : options.tables()) {
            int dot = name.indexOf('.');
            List<List<String>> found = server.rows("""
                    select table_schema, table_name from information_schema.tables
                    where table_schema = coalesce(nullif(?, ''), database()) and table_name = ? and table_type = 'BASE TABLE'""", name.substring(0, Math.max(dot, 0)), name.substring(dot + 1));
            if (found.isEmpty()) {
                lacks.add("it has no table %s that the user may read".formatted(name));
            } else {
                tables.add(describe(found.get(0).get(0), found.get(0).get(1)));
                lacks.addAll(server.texts(
                        UNREADABLE_COLUMNS, found.get(0).get(0), found.get(0).get(1)));
            }
        }
        return SourceTable.unlessLacking(server, lacks, tables);
    }

    /** Of a log that was purged, the server tells the engine. */
    @Override
    public Optional<String> gapAt(String slot, String offset) {
        return hasReached(end(), offset) ? Optional.empty() : Optional.of("the log ends before it, so it was reset");
    }

    @Override
    public Map<String, String> settings(String slot, String publication, List<SourceTable> tables) {
        Configuration address = address();
        if (address.addresses().size() != 1 || address.addresses().get(0).host == null) {
            throw new Mistake(
                    "a log is read from one server, so the URL of %s must name one host".formatted(server.name()));
        }
        Map<String, String> settings = new HashMap<>(connector(address.sslMode()));
        settings.put("database.hostname", address.addresses().get(0).host);
        settings.put("database.port", Integer.toString(address.addresses().get(0).port));
        settings.put("database.user", Objects.requireNonNullElse(address.user(), ""));
        settings.put("database.password", Objects.requireNonNullElse(address.password(), ""));
        settings.put(
                "database.server.id", Long.toString(FIRST_SERVER_ID + Math.floorMod(slot.hashCode(), FIRST_SERVER_ID)));
        settings.put("database.include.list", Pass.patterns(tables.stream().map(SourceTable::schema)));
        // The other tables of the database are followed too, since one may be renamed to take a captured one's place.
        settings.put("schema.history.internal", GivenHistory.class.getName());
        settings.put("schema.history.internal.store.only.captured.databases.ddl", "true");
        settings.put("schema.history.internal.skip.unparseable.ddl", "true");
        // The client would reconnect within a transaction. The interval still sets the pace of the server's heartbeats.
        settings.put("connect.keep.alive", "false");
        settings.put("connect.keep.alive.interval.ms", "200");
        settings.put("bigint.unsigned.handling.mode", "precise");
        settings.put("enable.time.adjuster", "false");
        settings.put("min.row.count.to.stream.results", "0");
        settings.put("exact.type", BinlogValues.class.getName());
        return settings;
    }

    @Override
    public @Nullable String file(Struct source) {
        return source.getString("file");
    }

    @Override
    public long place(Struct source) {
        return source.getInt64("pos");
    }

    @Override
    public void close() {
        server.close();
    }

    private Configuration address() {
        try {
            String url = server.login().url().replaceFirst("^jdbc:mysql:", "jdbc:mariadb:");
            return Configuration.parse(url, server.login().properties());
        } catch (SQLException e) {
            throw new Mistake("the URL of %s cannot be read".formatted(server.name()), e);
        }
    }

    private SourceTable describe(String schema, String name) {
        List<String> key = server.texts("""
                select column_name from information_schema.statistics
                where table_schema = ? and table_name = ? and index_name = 'PRIMARY' order by seq_in_index""", schema, name);
        List<String> caveats = new ArrayList<>(server.texts("""
                select concat(table_name, ' has the foreign key ', constraint_name,
                  ', whose cascading changes the server does not log, so they are not captured')
                from information_schema.referential_constraints where constraint_schema = ? and table_name = ?
                  and (delete_rule in ('CASCADE', 'SET NULL') or update_rule in ('CASCADE', 'SET NULL'))""", schema, name));
        if (key.isEmpty()) {
            caveats.add(
                    "%s has no primary key, so only append can load it unless the route names a key".formatted(name));
        }
        Schema columns = server.columns(quote(schema) + "." + quote(name), SourceTypes::mariaDb);
        return new SourceTable(schema, name, key, columns, List.of(), "read", caveats);
    }

    private static String quote(String name) {
        return '`' + name.replace("`", "``") + '`';
    }
}
