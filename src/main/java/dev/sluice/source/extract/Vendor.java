package dev.sluice.source.extract;

import dev.sluice.project.Connections;
import dev.sluice.project.Project;
import dev.sluice.record.Type;
import dev.sluice.warehouse.Login;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.sql.Types;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one kind of source database does its own way. This class is plain JDBC, which serves any other. */
class Vendor {
    final Login login;

    /**
     * What the database tells of others' open transactions.
     *
     * @param isKnown whether it shows them all to this user
     * @param oldest the age of the oldest that it shows
     */
    record Activity(boolean isKnown, @Nullable Duration oldest) {
        static final Activity UNKNOWN = new Activity(false, null);

        /** From a query for the oldest one's age in seconds, and the number of those that are hidden. */
        static Activity ask(Statement statement, String query) throws SQLException {
            try (ResultSet row = statement.executeQuery(query)) {
                row.next();
                boolean isKnown = row.getLong(2) == 0;
                Duration age = Duration.ofSeconds(Math.max(0, row.getLong(1)) + 1);
                return new Activity(isKnown, row.wasNull() ? null : age);
            }
        }
    }

    Vendor(Login login) {
        this.login = login;
    }

    static Vendor of(Project project, String connection) {
        Login login = project.connection(connection);
        if (connection.equals(Connections.WAREHOUSE)
                && project.warehouse().file().isPresent()) {
            return new EmbeddedVendor(login, project.warehouse().dialect());
        }
        return switch (login.scheme()) {
            case "postgresql" -> new PostgresVendor(login);
            case "mariadb", "mysql" -> new MariaDbVendor(login);
            default -> new Vendor(login);
        };
    }

    Connection connect() throws SQLException {
        return login.connect();
    }

    /** Asked before {@link #begin}, so that a transaction which is not shown has ended before the read. */
    Activity activity(Statement statement) throws SQLException {
        return Activity.UNKNOWN;
    }

    /** Starts a transaction that cannot write, and that sees one state of the data where the database can do that. */
    void begin(Connection connection) throws SQLException {
        try {
            connection.setReadOnly(true);
        } catch (SQLFeatureNotSupportedException e) {
            // JDBC makes it a hint, and Sluice sends only queries.
        }
        connection.setAutoCommit(false);
    }

    /** A statement that lets another connection see what this one sees. */
    Optional<String> share(Statement statement) throws SQLException {
        return Optional.empty();
    }

    /** Gives up an answer that is partly read. */
    void abandon(Connection connection) throws SQLException {}

    boolean knowsLimit() {
        return false;
    }

    /** Whether the SQL is at fault, as against the server or the user's rights. */
    boolean isMistake(SQLException failure) {
        String state = String.valueOf(failure.getSQLState());
        return !state.equals("42501")
                && Stream.of("42", "22", "21", "25006", "0A", "3F").anyMatch(state::startsWith);
    }

    /** A value as the driver takes it. */
    Object bindable(Object value) {
        return value instanceof Instant time ? time.atOffset(ZoneOffset.UTC) : value;
    }

    List<String> primaryKey(Connection connection, @Nullable String schema, String table) throws SQLException {
        return names(
                connection.getMetaData().getPrimaryKeys(null, schema == null ? connection.getSchema() : schema, table));
    }

    SourceColumn column(ResultSetMetaData shape, int place) throws SQLException {
        String name = shape.getColumnLabel(place);
        if (shape.getColumnType(place) == Types.REAL) {
            return SourceColumn.singlePrecision(name);
        }
        return SourceColumn.plain(
                name,
                switch (shape.getColumnType(place)) {
                    case Types.TINYINT, Types.SMALLINT -> Type.INT;
                    case Types.INTEGER -> shape.isSigned(place) ? Type.INT : Type.BIGINT;
                    case Types.BIGINT -> Type.BIGINT;
                    case Types.NUMERIC, Types.DECIMAL ->
                        SourceTypes.decimal(shape.getPrecision(place), shape.getScale(place));
                    case Types.FLOAT, Types.DOUBLE -> Type.DOUBLE;
                    case Types.BOOLEAN, Types.BIT -> Type.BOOLEAN;
                    case Types.DATE -> Type.DATE;
                    case Types.TIME -> Type.TIME;
                    case Types.TIMESTAMP -> Type.DATETIME;
                    case Types.TIMESTAMP_WITH_TIMEZONE -> Type.TIMESTAMP;
                    case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB -> Type.BINARY;
                    default -> Type.TEXT;
                });
    }

    /** The columns in an answer of {@link DatabaseMetaData#getPrimaryKeys}. */
    static List<String> names(ResultSet key) throws SQLException {
        try (key) {
            Map<Integer, String> names = new TreeMap<>();
            while (key.next()) {
                names.put(key.getInt("KEY_SEQ"), key.getString("COLUMN_NAME"));
            }
            return List.copyOf(names.values());
        }
    }
}
