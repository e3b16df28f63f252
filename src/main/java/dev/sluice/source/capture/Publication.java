package dev.sluice.source.capture;

import dev.sluice.record.Schema;
import dev.sluice.source.extract.SourceTypes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The PostgreSQL tables that a route captures. A published table with no replica identity refuses every update and
 * delete, so such a table is never published, and is taken out if it has become one.
 */
final class Publication {
    private static final String TABLE = """
            select c.oid, n.nspname, c.relname, c.oid::regclass,
              c.relkind in ('r', 'p') and c.relpersistence = 'p',
              has_table_privilege(c.oid, 'select'),
              pg_has_role(c.relowner, 'usage'),
              not exists (
                select from pg_class part
                where (part.oid = c.oid or part.oid in (select relid from pg_partition_tree(c.oid)))
                  and part.relreplident <> 'f' and not exists (
                    select from pg_index where indrelid = part.oid and indisprimary and indimmediate
                      and (part.relreplident = 'd' or indisreplident))),
              row_security_active(c.oid)
            from (select concat_ws('.', quote_ident(nullif(?, '')), quote_ident(?)) as name) asked,
              pg_class c join pg_namespace n on n.oid = c.relnamespace
            where c.oid = coalesce(to_regclass(asked.name), to_regclass(lower(asked.name)))""";
    private static final String KEY = """
            select attname from pg_constraint, unnest(conkey) with ordinality as part (number, place), pg_attribute
            where conrelid = ?::oid and contype = 'p' and attrelid = conrelid and attnum = number order by place""";
    private static final String MEMBERS = """
            select r.prrelid, r.oid, r.prrelid::regclass
            from pg_publication_rel r join pg_publication p on p.oid = r.prpubid where p.pubname = ?""";

    private final Server server;
    private final CaptureOptions options;

    private record Relation(
            String oid,
            String schema,
            String name,
            String sql,
            boolean isLogged,
            boolean mayRead,
            boolean isOwned,
            boolean hasIdentity,
            boolean hidesRows) {

        static Relation of(List<String> row) {
            List<Boolean> is = row.stream().skip(4).map("t"::equals).toList();
            return new Relation(
                    row.get(0),
                    row.get(1),
                    row.get(2),
                    row.get(3),
                    is.get(0),
                    is.get(1),
                    is.get(2),
                    is.get(3),
                    is.get(4));
        }
    }

    Publication(Server server, CaptureOptions options) {
        this.server = server;
        this.options = options;
    }

    List<SourceTable> inspect(String name) {
        return describe(options.publication().orElse(name));
    }

    /** Makes Sluice's own publication hold just the captured tables. */
    List<SourceTable> keep(String name) {
        if (options.publication().isPresent()) {
            return inspect(name);
        }
        List<Relation> fit = options.tables().stream()
                .flatMap(table -> find(table).stream())
                .filter(table -> table.hasIdentity && table.isLogged && table.isOwned)
                .toList();
        Map<String, String> members = new HashMap<>();
        server.rows(MEMBERS, name).forEach(row -> members.put(row.get(0), row.get(2)));
        members.forEach((oid, table) -> {
            if (fit.stream().noneMatch(wanted -> wanted.oid.equals(oid))) {
                server.rows("alter publication %s drop table only %s".formatted(quote(name), table));
            }
        });
        List<SourceTable> tables = describe(name);
        List<String> missing = fit.stream()
                .filter(table -> !members.containsKey(table.oid))
                .map(table -> "only " + table.sql)
                .toList();
        if (missing.isEmpty()) {
            return tables;
        }
        if (server.text("select 1 from pg_publication where pubname = ?", name).isEmpty()) {
            server.rows("create publication %s with (publish_via_partition_root)".formatted(quote(name)));
        }
        server.rows("alter publication %s add table %s".formatted(quote(name), String.join(", ", missing)));
        return describe(name);
    }

    void drop(String name) {
        server.rows("drop publication if exists " + quote(name));
    }

    private List<SourceTable> describe(String publication) {
        List<String> lacks = new ArrayList<>(lacksOfServer());
        Map<String, String> memberships = new HashMap<>();
        server.rows(MEMBERS, publication).forEach(row -> memberships.put(row.get(0), row.get(1)));
        List<SourceTable> tables = new ArrayList<>();
        for (String name : options.tables()) {
            Optional<Relation> table = find(name);
            Optional<String> lack = table.isEmpty() ? Optional.of("it has no table " + name) : lackOf(table.get());
            lack.ifPresentOrElse(lacks::add, () -> tables.add(describe(table.get(), memberships)));
        }
        return SourceTable.unlessLacking(server, lacks, tables);
    }

    private SourceTable describe(Relation table, Map<String, String> memberships) {
        List<String> key = server.texts(KEY, table.oid);
        List<String> generated = server.texts(
                "select attname from pg_attribute where attrelid = ?::oid and attgenerated <> '' and not attisdropped",
                table.oid);
        Schema columns = new Schema(server.columns(table.sql, SourceTypes::postgres).columns().stream()
                .filter(column -> !generated.contains(column.name()))
                .toList());
        List<String> caveats = generated.stream()
                .map(column -> "%s.%s is generated, so the log lacks it and it is not loaded; derived: can compute it"
                        .formatted(table.name, column))
                .toList();
        String identity = memberships.getOrDefault(table.oid, table.oid);
        return new SourceTable(table.schema, table.name, key, columns, generated, identity, caveats);
    }

    private Optional<Relation> find(String name) {
        int dot = name.indexOf('.');
        return server.rows(TABLE, name.substring(0, Math.max(dot, 0)), name.substring(dot + 1)).stream()
                .findFirst()
                .map(Relation::of);
    }

    private List<String> lacksOfServer() {
        return server.texts("""
                select lack from (values
                  (current_setting('wal_level') <> 'logical', 'wal_level is not logical; set that, and restart the server'),
                  (pg_is_in_recovery(), 'it is a standby; name the primary'),
                  (not exists (select from pg_roles where rolname = current_user and (rolsuper or rolreplication))
                     and not exists (select from pg_roles where rolname = 'rds_replication' and pg_has_role(oid, 'usage')),
                   format('the user may not read the log; run: alter role %I replication', current_user)),
                  (? = '' and not has_database_privilege(current_database(), 'create'),
                   format('the user may not make a publication; run: grant create on database %I to %I, or set publicationName',
                     current_database(), current_user))) as lacks (applies, lack)
                where applies""", options.publication().orElse(""));
    }

    private Optional<String> lackOf(Relation table) {
        String lack = null;
        if (!table.isLogged) {
            lack = "%s is not a table whose changes are logged";
        } else if (!table.hasIdentity) {
            lack =
                    "%s has no primary key that identifies its rows in the log; add one, or run: alter table %1$s replica identity full";
        } else if (!table.mayRead || table.hidesRows) {
            lack = "the user may not read all of %s; grant select on it, and bypassrls if it has row security";
        } else if (options.publication().isEmpty() && !table.isOwned) {
            lack = "only its owner can publish %s; grant the owner's role to the user, or set publicationName";
        } else if (options.publication().filter(name -> !publishes(name, table)).isPresent()) {
            lack = "the publication does not carry all changes of %s; add the table, and publish every operation";
        }
        return Optional.ofNullable(lack).map(words -> words.formatted(table.sql));
    }

    private boolean publishes(String publication, Relation table) {
        return !server.rows("""
                select 1 from pg_publication_tables join pg_publication using (pubname)
                where pubname = ? and schemaname = ? and tablename = ?
                  and pubinsert and pubupdate and pubdelete and pubtruncate""", publication, table.schema, table.name).isEmpty();
    }

    private static String quote(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }
}
