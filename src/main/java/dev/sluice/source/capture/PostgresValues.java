package dev.sluice.source.capture;

import dev.sluice.format.JavaValues;
import dev.sluice.record.Type;
import dev.sluice.source.extract.SourceTypes;
import io.debezium.connector.postgresql.UnchangedToastedReplicationMessageColumn;
import io.debezium.connector.postgresql.connection.DateTimeFormat;
import io.debezium.data.SpecialValueDecimal;
import io.debezium.spi.converter.RelationalColumn;
import java.math.BigDecimal;
import java.sql.Array;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Types;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.Oid;
import org.postgresql.util.PGInterval;

/** PostgreSQL's values, from the driver in a snapshot and from the log after it. The engine makes this by its name. */
public final class PostgresValues extends ExactValues {
    /** A domain has a name of its own, but the number of the type beneath it. */
    private static final Map<Integer, String> NAMES = Map.ofEntries(
            Map.entry(Oid.INT2, "int2"),
            Map.entry(Oid.INT4, "int4"),
            Map.entry(Oid.INT8, "int8"),
            Map.entry(Oid.OID, "oid"),
            Map.entry(Oid.NUMERIC, "numeric"),
            Map.entry(Oid.MONEY, "money"),
            Map.entry(Oid.FLOAT4, "float4"),
            Map.entry(Oid.FLOAT8, "float8"),
            Map.entry(Oid.BOOL, "bool"),
            Map.entry(Oid.DATE, "date"),
            Map.entry(Oid.TIMESTAMP, "timestamp"),
            Map.entry(Oid.TIMESTAMPTZ, "timestamptz"),
            Map.entry(Oid.TIME, "time"),
            Map.entry(Oid.JSON, "json"),
            Map.entry(Oid.JSONB, "jsonb"),
            Map.entry(Oid.BYTEA, "bytea"));

    @Override
    Optional<Conversion> conversionOf(RelationalColumn column) {
        String name = column.jdbcType() == Types.ARRAY ? "json" : NAMES.getOrDefault(column.nativeType(), "text");
        Type type = SourceTypes.postgres(
                name, column.length().orElse(0), column.scale().orElse(0));
        Carrier carrier = Carrier.of(type);
        boolean hasOffset = column.nativeType() == Oid.TIMETZ;
        return Optional.of(new Conversion(type, carrier, value -> {
            if (UnchangedToastedReplicationMessageColumn.isUnchangedToastedValue(value)) {
                return carrier.unchanged();
            }
            // The log gives a time with a zone at UTC.
            return pack(
                    carrier,
                    hasOffset && value instanceof String text
                            ? DateTimeFormat.get().timeWithTimeZone(text)
                            : value);
        }));
    }

    private static Object pack(Carrier carrier, Object value) {
        return switch (carrier) {
            case WHOLE -> ((Number) value).longValue();
            case DOUBLE -> value instanceof Float single ? Double.valueOf(single.toString()) : value;
            case BOOLEAN, BYTES -> value;
            case DECIMAL -> decimal(value);
            case DATE, DATETIME, INSTANT -> Carrier.micros(atUtc(value));
            case TIME, SPAN ->
                value.toString().startsWith("24")
                        ? TimeUnit.DAYS.toMicros(1)
                        : Carrier.micros(LocalTime.parse(value.toString()).toNanoOfDay());
            case TEXT, JSON -> value instanceof String ? value : text(value);
        };
    }

    /** In a snapshot, money comes as a double. */
    private static String decimal(Object value) {
        if (value instanceof SpecialValueDecimal number) {
            return number.getDecimalValue()
                    .map(BigDecimal::toString)
                    .orElseGet(() -> Double.toString(number.toDouble()));
        }
        return value instanceof Double money ? String.format(Locale.ROOT, "%.2f", money) : value.toString();
    }

    private static String text(Object value) {
        try {
            if (value instanceof Array array) {
                return String.valueOf(JavaValues.normalise(elements(array.getArray())));
            }
            if (value instanceof SQLXML xml) {
                return xml.getString();
            }
        } catch (SQLException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
        if (value instanceof Map<?, ?> hstore) {
            return hstore.entrySet().stream()
                    .map(entry -> quoted(entry.getKey()) + "=>" + quoted(entry.getValue()))
                    .collect(Collectors.joining(", "));
        }
        return value instanceof PGInterval interval ? interval(interval) : value.toString();
    }

    private static @Nullable Object elements(@Nullable Object value) {
        if (value instanceof Object[] array) {
            return Arrays.stream(array).map(PostgresValues::elements).toList();
        }
        return value instanceof PGInterval interval ? interval(interval) : JavaValues.normalise(value);
    }

    private static String quoted(@Nullable Object text) {
        return text == null
                ? "NULL"
                : '"' + text.toString().replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }

    /** As the server spells it. */
    private static String interval(PGInterval interval) {
        StringJoiner text = new StringJoiner(" ");
        int[] amounts = {interval.getYears(), interval.getMonths(), interval.getDays()};
        String[] units = {" year", " mon", " day"};
        boolean followsMinus = false;
        for (int i = 0; i < amounts.length; i++) {
            if (amounts[i] != 0) {
                text.add((followsMinus && amounts[i] > 0 ? "+" : "")
                        + amounts[i]
                        + units[i]
                        + (amounts[i] == 1 ? "" : "s"));
                followsMinus = amounts[i] < 0;
            }
        }
        long micros = TimeUnit.HOURS.toMicros(interval.getHours())
                + TimeUnit.MINUTES.toMicros(interval.getMinutes())
                + Math.round(interval.getSeconds() * 1e6);
        if (micros != 0 || text.length() == 0) {
            text.add((followsMinus && micros > 0 ? "+" : "") + Carrier.clock(micros));
        }
        return text.toString();
    }
}
