package dev.sluice.table;

import dev.sluice.option.YamlNode;
import dev.sluice.record.Type;
import dev.sluice.record.Type.Kind;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Reads a field's {@code min}, {@code max}, {@code minLength}, {@code maxLength}, {@code pattern} and {@code in}. */
final class LimitSyntax {
    private static final Set<String> MOVING = Set.of("now", "today");

    private LimitSyntax() {}

    static List<Limit> read(YamlNode node, Literals literals) {
        Kind kind = literals.type().kind();
        List<Limit> limits = new ArrayList<>(ranges(node, literals));
        int least = node.find(FieldKeys.MIN_LENGTH).orElse(0);
        int most = node.find(FieldKeys.MAX_LENGTH).orElse(Integer.MAX_VALUE);
        if (least > most) {
            throw node.get(FieldKeys.MIN_LENGTH.name())
                    .mistake("minLength %d is above maxLength %d, so no value can pass".formatted(least, most));
        }
        if (least > 0 || most < Integer.MAX_VALUE) {
            limits.add(new Limit.Length(least, most));
        }
        node.find(FieldKeys.PATTERN).map(Limit.Matches::new).ifPresent(limits::add);
        FieldSyntax.refuseUnless(kind != Kind.BINARY, node, FieldKeys.IN, "other types than binary");
        node.find(FieldKeys.IN.name()).map(list -> oneOf(list, literals)).ifPresent(limits::add);
        return List.copyOf(limits);
    }

    private static Limit oneOf(YamlNode list, Literals literals) {
        if (!list.isList() || list.list().isEmpty()) {
            throw list.mistake("in takes a list of values, such as [paid, shipped]");
        }
        Set<Object> values = new HashSet<>();
        list.list().forEach(value -> values.add(literals.read("in", value)));
        return new Limit.OneOf(values, Characters.show(String.join(", ", list.texts())));
    }

    private static List<Limit.Range> ranges(YamlNode node, Literals literals) {
        boolean isOrdered = literals.type().isNumber() || FieldSyntax.isTemporal(literals.type());
        FieldSyntax.refuseUnless(isOrdered, node, FieldKeys.MIN, "numbers, dates and times; text has minLength");
        FieldSyntax.refuseUnless(isOrdered, node, FieldKeys.MAX, "numbers, dates and times; text has maxLength");
        Optional<Limit.Range> min = node.find(FieldKeys.MIN.name()).map(bound -> range(false, bound, literals));
        Optional<Limit.Range> max = node.find(FieldKeys.MAX.name()).map(bound -> range(true, bound, literals));
        if (min.isPresent() && max.isPresent() && cross(min.get(), max.get())) {
            throw node.get(FieldKeys.MIN.name())
                    .mistake("min %s is above max %s, so no value can pass"
                            .formatted(min.get().text(), max.get().text()));
        }
        List<Limit.Range> ranges = new ArrayList<>();
        min.ifPresent(ranges::add);
        max.ifPresent(ranges::add);
        return ranges;
    }

    private static boolean cross(Limit.Range min, Limit.Range max) {
        return !MOVING.contains(min.text())
                && !MOVING.contains(max.text())
                && Limit.Range.compare(
                                min.bound().apply(Instant.EPOCH), max.bound().apply(Instant.EPOCH))
                        > 0;
    }

    private static Limit.Range range(boolean isMax, YamlNode node, Literals literals) {
        return new Limit.Range(isMax, node.text(), bound(isMax, node, literals));
    }

    private static Function<Instant, Object> bound(boolean isMax, YamlNode node, Literals literals) {
        Kind kind = literals.type().kind();
        ZoneId zone = literals.spelling().zone();
        String text = node.text();
        if (FieldSyntax.isTemporal(literals.type()) && kind != Kind.TIME) {
            if (text.equals("now")) {
                return now -> as(kind, now.atZone(zone));
            }
            if (text.equals("today")) {
                return now -> as(kind, edge(LocalDate.ofInstant(now, zone), isMax, zone));
            }
            if (!text.contains(":") && Cast.to(Type.DATE, zone).apply(text) instanceof LocalDate day) {
                return now -> as(kind, edge(day, isMax, zone));
            }
        }
        Object value = literals.read(isMax ? "max" : "min", node);
        return now -> value;
    }

    /** A day as a bound takes in the whole of that day. */
    private static ZonedDateTime edge(LocalDate day, boolean isEnd, ZoneId zone) {
        return isEnd ? day.plusDays(1).atStartOfDay(zone).minusNanos(1) : day.atStartOfDay(zone);
    }

    private static Object as(Kind kind, ZonedDateTime time) {
        return switch (kind) {
            case DATE -> time.toLocalDate();
            case DATETIME -> time.toLocalDateTime();
            default -> time.toInstant();
        };
    }
}
