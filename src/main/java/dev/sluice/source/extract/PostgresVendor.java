package dev.sluice.source.extract;

import dev.sluice.record.Type;
import dev.sluice.record.Unreadable;
import dev.sluice.warehouse.Login;
import dev.sluice.warehouse.postgres.Postgres;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.LocalTime;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** PostgreSQL as a source. Values come in binary, through a cursor. */
final class PostgresVendor extends Vendor {
    /** A standby knows nothing of the transactions on its primary. */
    private static final String ACTIVITY = """
            select extract(epoch from clock_timestamp() - min(began))::bigint,
                   count(*) filter (where began is null) + pg_is_in_recovery()::int
            from (select xact_start from pg_stat_activity
                  where datname = current_database() and pid <> pg_backend_pid()
                    and backend_type is distinct from 'autovacuum worker'
                    and (xact_start is not null or backend_xid is not null or state is null and usename is not null)
                  union all
                  select null from pg_prepared_xacts where database = current_database()) open (began)""";

    PostgresVendor(Login login) {
        super(login);
    }

    @Override
    Connection connect() throws SQLException {
        Properties settings = new Properties();
        settings.setProperty("prepareThreshold", "-1");
        // The driver would spell these its own way.
        settings.setProperty("binaryTransferDisable", "POINT,BOX,TIMETZ");
        // A parameter from the command line is text, and the server knows what it stands for.
        settings.setProperty("stringtype", "unspecified");
        return login.connect(settings);
    }

    @Override
    Activity activity(Statement statement) throws SQLException {
        return Activity.ask(statement, ACTIVITY);
    }

    @Override
    void begin(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(Postgres.setZone(login.zone()));
        }
        connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
        super.begin(connection);
    }

    @Override
    Optional<String> share(Statement statement) throws SQLException {
        try (ResultSet row = statement.executeQuery("select quote_literal(pg_export_snapshot())")) {
            row.next();
            return Optional.of("set transaction snapshot " + row.getString(1));
        }
    }

    @Override
    boolean knowsLimit() {
        return true;
    }

    @Override
    List<String> primaryKey(Connection connection, @Nullable String schema, String table) throws SQLException {
        try (PreparedStatement query = connection.prepareStatement("""
                select attname as column_name, place as key_seq
                from pg_constraint, unnest(conkey) with ordinality as part (number, place), pg_attribute
                where conrelid = concat_ws('.', quote_ident(?), quote_ident(?))::regclass and contype = 'p'
                  and attrelid = conrelid and attnum = number""")) {
            query.setString(1, schema);
            query.setString(2, table);
            return names(query.executeQuery());
        }
    }

    @Override
    SourceColumn column(ResultSetMetaData shape, int place) throws SQLException {
        String name = shape.getColumnLabel(place);
        if (shape.getColumnType(place) == Types.ARRAY) {
            return SourceColumn.plain(name, Type.JSON).wrapped("to_json(%s)");
        }
        String declared = shape.getColumnTypeName(place);
        Type type = SourceTypes.postgres(declared, shape.getPrecision(place), shape.getScale(place));
        return switch (declared) {
            case "float4" -> SourceColumn.singlePrecision(name);
            case "numeric" -> new SourceColumn(name, type, SourceColumn.AS_IT_IS, PostgresVendor::number);
            case "money" -> SourceColumn.plain(name, type).wrapped("%s::numeric");
            case "time" -> new SourceColumn(name, type, "%s::text", SourceColumn.parsed(PostgresVendor::time));
            default -> SourceColumn.plain(name, type);
        };
    }

    private static @Nullable Object number(ResultSet rows, int place) throws SQLException {
        Object number = rows.getObject(place);
        return number instanceof Double special ? new Unreadable(special.toString(), "not a finite number") : number;
    }

    private static Object time(String text) {
        return text.startsWith("24") ? new Unreadable(text, "not a time of day") : LocalTime.parse(text);
    }
}
