package dev.sluice.source.extract;

import dev.sluice.record.Type;
import dev.sluice.record.Unreadable;
import dev.sluice.warehouse.Login;
import java.sql.Connection;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Year;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** MariaDB and MySQL as sources. Times come as text, since the driver would bend zero dates and apply the machine's zone. */
final class MariaDbVendor extends Vendor {
    private static final String AS_TEXT = "cast(%s as char)";
    private static final int NO_PROCESS_RIGHT = 1227;
    private static final Set<Integer> FORBIDDEN = Set.of(1044, 1142, 1143, NO_PROCESS_RIGHT);
    private static final Set<Integer> WRONG_SQL = Set.of(1052, 1111, 1267);
    private static final int WIDEST_OFFSET_SECONDS = 12 * 3600;
    private static final Pattern TIME_OF_DAY = Pattern.compile("([01]\\d|2[0-3]):.*");

    /** The session's zone. A fixed one gives each TIMESTAMP one reading, and needs no zone tables on the server. */
    private final ZoneOffset offset;

    MariaDbVendor(Login login) {
        super(login);
        ZoneOffset now = login.zone().getRules().getOffset(Instant.now());
        offset = Math.abs(now.getTotalSeconds()) <= WIDEST_OFFSET_SECONDS ? now : ZoneOffset.UTC;
    }

    @Override
    Connection connect() throws SQLException {
        Properties settings = new Properties();
        // As text, a FLOAT has only six digits.
        settings.setProperty("useServerPrepStmts", "true");
        settings.setProperty("tinyInt1isBit", "false");
        settings.setProperty("yearIsDateType", "false");
        return login.connect(settings);
    }

    @Override
    Activity activity(Statement statement) throws SQLException {
        // The start of a transaction is shown in the machine's zone.
        statement.execute("set time_zone = 'SYSTEM'");
        try {
            return Activity.ask(
                    statement,
                    "select timestampdiff(second, min(trx_started), now()), 0 from information_schema.innodb_trx");
        } catch (SQLException e) {
            if (e.getErrorCode() == NO_PROCESS_RIGHT) {
                return Activity.UNKNOWN;
            }
            throw e;
        }
    }

    @Override
    void begin(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            // The server gives up on a reader that pauses, as this one does while the warehouse is busy.
            statement.execute("set time_zone = '%s', net_write_timeout = 3600"
                    .formatted(offset.getId().replace("Z", "+00:00")));
            statement.execute("set session transaction isolation level repeatable read, read only");
        }
        connection.setAutoCommit(false);
    }

    /** Or the driver would read the rest of the answer first. */
    @Override
    void abandon(Connection connection) throws SQLException {
        connection.abort(Runnable::run);
    }

    @Override
    boolean knowsLimit() {
        return true;
    }

    @Override
    boolean isMistake(SQLException failure) {
        int code = failure.getErrorCode();
        return WRONG_SQL.contains(code) || (!FORBIDDEN.contains(code) && super.isMistake(failure));
    }

    @Override
    Object bindable(Object value) {
        return value instanceof Instant time ? LocalDateTime.ofInstant(time, offset) : value;
    }

    @Override
    List<String> primaryKey(Connection connection, @Nullable String schema, String table) throws SQLException {
        return names(connection
                .getMetaData()
                .getPrimaryKeys(schema == null ? connection.getCatalog() : schema, null, table));
    }

    @Override
    SourceColumn column(ResultSetMetaData shape, int place) throws SQLException {
        String name = shape.getColumnLabel(place);
        String declared = shape.getColumnTypeName(place);
        Type type = SourceTypes.mariaDb(declared, shape.getPrecision(place), shape.getScale(place));
        return switch (declared) {
            case "FLOAT", "FLOAT UNSIGNED" -> SourceColumn.singlePrecision(name);
            case "BIT", "YEAR" -> SourceColumn.plain(name, type).wrapped("cast(%s as unsigned)");
            case "TIME" ->
                new SourceColumn(
                        name,
                        type,
                        AS_TEXT,
                        SourceColumn.parsed(
                                text -> TIME_OF_DAY.matcher(text).matches() ? LocalTime.parse(text) : text));
            case "DATE", "DATETIME", "TIMESTAMP" ->
                new SourceColumn(name, type, AS_TEXT, SourceColumn.parsed(text -> time(text, type)));
            default -> SourceColumn.plain(name, type);
        };
    }

    /** From {@code 2024-06-01 10:00:00.123456}, or the start of that. */
    private @Nullable Object time(String text, Type type) {
        int year = digits(text, 0, 4);
        int month = digits(text, 5, 7);
        int day = digits(text, 8, 10);
        if (month == 0 || day == 0) {
            return null;
        }
        if (year == 0 || day > Year.of(year).atMonth(month).lengthOfMonth()) {
            return new Unreadable(text, "not a day of the calendar");
        }
        LocalDate date = LocalDate.of(year, month, day);
        if (type.equals(Type.DATE)) {
            return date;
        }
        int nanos = 0;
        for (int place = 20; place < 29; place++) {
            nanos = nanos * 10 + (place < text.length() ? text.charAt(place) - '0' : 0);
        }
        LocalDateTime time = date.atTime(digits(text, 11, 13), digits(text, 14, 16), digits(text, 17, 19), nanos);
        return type.equals(Type.TIMESTAMP) ? time.toInstant(offset) : time;
    }

    private static int digits(String text, int from, int to) {
        return Integer.parseInt(text, from, to, 10);
    }
}
