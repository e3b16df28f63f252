package dev.sluice.source.capture;

import dev.sluice.record.Json;
import dev.sluice.record.Type;
import dev.sluice.record.Unreadable;
import dev.sluice.record.Values;
import dev.sluice.source.extract.SourceTypes;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/** The forms in which values cross the engine, whose records hold only a few Java classes. */
enum Carrier {
    WHOLE(Schema.Type.INT64),
    DOUBLE(Schema.Type.FLOAT64),
    BOOLEAN(Schema.Type.BOOLEAN),
    TEXT(Schema.Type.STRING),
    JSON(Schema.Type.STRING),
    BYTES(Schema.Type.BYTES),
    /** As text, since it may be no finite number. */
    DECIMAL(Schema.Type.STRING),
    /** This and the next two in microseconds since 1970. */
    DATE(Schema.Type.INT64),
    DATETIME(Schema.Type.INT64),
    INSTANT(Schema.Type.INT64),
    /** In microseconds since midnight. */
    TIME(Schema.Type.INT64),
    /** The same, but it need not be a time of day. */
    SPAN(Schema.Type.INT64);

    /** No text in PostgreSQL has a zero byte. */
    static final String UNCHANGED = "\0unchanged 7d1c6f0e-5b0a-4c53-9a57-3f2e8b6d41c9";

    private static final byte[] UNCHANGED_BYTES = UNCHANGED.getBytes(StandardCharsets.UTF_8);
    private static final long DAY = TimeUnit.DAYS.toMicros(1);
    private static final long FIRST = LocalDate.of(1, 1, 1).toEpochDay() * DAY;
    private static final long LAST = LocalDate.of(10_000, 1, 1).toEpochDay() * DAY - 1;

    private final Schema.Type form;

    Carrier(Schema.Type form) {
        this.form = form;
    }

    /** The schema of a field that is carried so. Any value may be NULL, or Debezium would put in a stand-in. */
    SchemaBuilder field(Type type) {
        return SchemaBuilder.type(form)
                .optional()
                .parameter("carrier", name())
                .parameter("kind", type.kind().name())
                .parameter("digits", Integer.toString(type.precision()))
                .parameter("places", Integer.toString(type.scale()));
    }

    /** Of a field made by {@link #field}, or of one that Debezium has converted itself. */
    static Carrier of(Schema field) {
        String name = parameter(field, "carrier");
        return name == null ? of(typeOf(field)) : valueOf(name);
    }

    /** The usual one for a type. */
    static Carrier of(Type type) {
        return switch (type.kind()) {
            case INT, BIGINT -> WHOLE;
            case DECIMAL, ANY -> DECIMAL;
            case DOUBLE -> DOUBLE;
            case BOOLEAN -> BOOLEAN;
            case TEXT -> TEXT;
            case JSON -> JSON;
            case BINARY -> BYTES;
            case DATE -> DATE;
            case DATETIME -> DATETIME;
            case TIMESTAMP -> INSTANT;
            case TIME -> TIME;
        };
    }

    static Type typeOf(Schema field) {
        String kind = parameter(field, "kind");
        if (kind != null) {
            return new Type(Type.Kind.valueOf(kind), number(field, "digits"), number(field, "places"));
        }
        if (Decimal.LOGICAL_NAME.equals(field.name())) {
            return SourceTypes.mariaDb("DECIMAL", number(field, "connect.decimal.precision"), number(field, "scale"));
        }
        return switch (field.type()) {
            case INT8, INT16, INT32 -> Type.INT;
            case INT64 -> Type.BIGINT;
            case FLOAT32, FLOAT64 -> Type.DOUBLE;
            case BOOLEAN -> Type.BOOLEAN;
            case BYTES -> Type.BINARY;
            default -> "io.debezium.data.Json".equals(field.name()) ? Type.JSON : Type.TEXT;
        };
    }

    /** What stands for a value that the log leaves out. */
    Object unchanged() {
        return this == BYTES ? UNCHANGED_BYTES : UNCHANGED;
    }

    /** A time as it is carried. One that is far outside the calendar keeps only its side. */
    static long micros(LocalDateTime time) {
        if (Math.abs(time.getYear()) > 100_000) {
            return time.getYear() > 0 ? Long.MAX_VALUE : Long.MIN_VALUE;
        }
        return time.toLocalDate().toEpochDay() * DAY + micros(time.toLocalTime().toNanoOfDay());
    }

    /** Debezium finds the nanoseconds in the binary log by a division that can fall one short. */
    static long micros(long nanos) {
        return Math.floorDiv(nanos + 500, 1000);
    }

    /** The value as a row holds it. */
    Object unpack(Object value) {
        if (value instanceof String text && text.equals(UNCHANGED)) {
            return Unreadable.UNCHANGED;
        }
        return switch (this) {
            case WHOLE -> value instanceof Long ? value : (Object) ((Number) value).longValue();
            case DOUBLE -> value instanceof Float single ? Double.valueOf(single.toString()) : value;
            case BOOLEAN, TEXT -> value;
            case JSON -> new Json((String) value);
            case BYTES -> bytes(value);
            case DECIMAL -> value instanceof String text ? decimal(text) : value;
            case DATE, DATETIME, INSTANT -> time((Long) value);
            case TIME, SPAN -> timeOfDay((Long) value);
        };
    }

    private static Object bytes(Object value) {
        byte[] bytes = value instanceof ByteBuffer buffer ? Utils.toArray(buffer) : (byte[]) value;
        return Arrays.equals(bytes, UNCHANGED_BYTES) ? Unreadable.UNCHANGED : bytes;
    }

    private static Object decimal(String text) {
        return Character.isDigit(text.charAt(text.length() - 1))
                ? new BigDecimal(text)
                : new Unreadable(text, "not a finite number");
    }

    private Object time(long micros) {
        if (micros < FIRST || micros > LAST) {
            return new Unreadable(micros > 0 ? "infinity" : "-infinity", "outside the years 1 to 9999");
        }
        if (this == DATE) {
            return LocalDate.ofEpochDay(Math.floorDiv(micros, DAY));
        }
        Instant instant = Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
        return this == INSTANT ? instant : LocalDateTime.ofInstant(instant, ZoneOffset.UTC);
    }

    private Object timeOfDay(long micros) {
        if (micros >= 0 && micros < DAY) {
            return LocalTime.ofNanoOfDay(micros * 1000);
        }
        String text = clock(micros);
        return this == SPAN ? text : new Unreadable(text, "not a time of day");
    }

    /** Hours, minutes and seconds, with a sign and a fraction where they are needed. */
    static String clock(long micros) {
        Duration span = Duration.of(Math.abs(micros), ChronoUnit.MICROS);
        String rest = Values.text(LocalTime.MIDNIGHT.plus(span.minusHours(span.toHours())));
        return String.format(Locale.ROOT, "%s%02d%s", micros < 0 ? "-" : "", span.toHours(), rest.substring(2));
    }

    private static @Nullable String parameter(Schema field, String name) {
        return field.parameters() == null ? null : field.parameters().get(name);
    }

    private static int number(Schema field, String name) {
        return Integer.parseInt(Objects.requireNonNullElse(parameter(field, name), "0"));
    }
}
