package dev.sluice.record;

import java.util.Locale;

/** A column's type. Precision and scale are those of a decimal, and 0 otherwise. */
public record Type(Kind kind, int precision, int scale) {
    public static final int MAX_PRECISION = 38;

    public static final Type TEXT = of(Kind.TEXT);
    public static final Type INT = of(Kind.INT);
    public static final Type BIGINT = of(Kind.BIGINT);
    public static final Type DOUBLE = of(Kind.DOUBLE);
    public static final Type BOOLEAN = of(Kind.BOOLEAN);
    public static final Type DATE = of(Kind.DATE);
    public static final Type TIMESTAMP = of(Kind.TIMESTAMP);
    public static final Type DATETIME = of(Kind.DATETIME);
    public static final Type TIME = of(Kind.TIME);
    public static final Type JSON = of(Kind.JSON);
    public static final Type BINARY = of(Kind.BINARY);
    public static final Type ANY = of(Kind.ANY);

    /** Each kind has one Java class for its values. Times are exact to the microsecond. */
    public enum Kind {
        /** {@code String} */
        TEXT,
        /** {@code Long}, within 32 bits */
        INT,
        /** {@code Long} */
        BIGINT,
        /** {@code BigDecimal}, with at most the type's scale */
        DECIMAL,
        /** {@code Double} */
        DOUBLE,
        /** {@code Boolean} */
        BOOLEAN,
        /** {@code LocalDate} */
        DATE,
        /** {@code Instant} */
        TIMESTAMP,
        /** {@code LocalDateTime} */
        DATETIME,
        /** {@code LocalTime} */
        TIME,
        /** {@link Json} */
        JSON,
        /** {@code byte[]} */
        BINARY,
        /** Any of the above, or {@link Unreadable}, from value to value: workbook cells, JSON members. */
        ANY
    }

    public static Type of(Kind kind) {
        return new Type(kind, 0, 0);
    }

    public static Type decimal(int precision, int scale) {
        return new Type(Kind.DECIMAL, precision, scale);
    }

    public boolean isExactNumber() {
        return kind == Kind.INT || kind == Kind.BIGINT || kind == Kind.DECIMAL;
    }

    public boolean isNumber() {
        return isExactNumber() || kind == Kind.DOUBLE;
    }

    /** How many digits an exact number may have before the point. */
    public int wholeDigits() {
        return switch (kind) {
            case INT -> 10;
            case BIGINT -> 19;
            default -> precision - scale;
        };
    }

    /** The narrowest type that holds every value of this one and of the other; text where no other does. */
    public Type widen(Type other) {
        if (equals(other)) {
            return this;
        }
        if (isExactNumber() && other.isExactNumber()) {
            if (kind != Kind.DECIMAL && other.kind != Kind.DECIMAL) {
                return BIGINT;
            }
            int places = Math.max(scale, other.scale);
            int digits = Math.max(wholeDigits(), other.wholeDigits()) + places;
            return digits <= MAX_PRECISION ? decimal(digits, places) : TEXT;
        }
        if (isEither(other, Kind.INT, Kind.DOUBLE)) {
            return DOUBLE;
        }
        return isEither(other, Kind.DATE, Kind.DATETIME) ? DATETIME : TEXT;
    }

    private boolean isEither(Type other, Kind one, Kind another) {
        return (kind == one && other.kind == another) || (kind == another && other.kind == one);
    }

    /** As a table file spells it. */
    @Override
    public String toString() {
        return kind == Kind.DECIMAL
                ? "decimal(" + precision + "," + scale + ")"
                : kind.name().toLowerCase(Locale.ROOT);
    }
}
