package dev.sluice.console;

import dev.sluice.delivery.BadTable;
import dev.sluice.fault.Mistake;
import io.vertx.ext.web.RoutingContext;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.Optional;

/** The values in a request's path and query. An empty one counts as absent. */
record Request(RoutingContext context) {
    private static final int PAGE = 50;
    private static final int LONGEST_PAGE = 1000;

    Optional<String> find(String name) {
        Optional<String> value =
                Optional.ofNullable(context.request().getParam(name)).filter(text -> !text.isEmpty());
        if (value.filter(text -> text.contains("\0")).isPresent()) {
            throw new Mistake(name + " cannot hold the character NUL");
        }
        return value;
    }

    String text(String name) {
        return find(name).orElseThrow(() -> new Mistake(name + " is missing"));
    }

    Optional<Long> number(String name) {
        return find(name).map(text -> {
            if (!text.matches("\\d{1,18}")) {
                throw new Mistake("%s takes a whole number, not \"%s\"".formatted(name, text));
            }
            return Long.valueOf(text);
        });
    }

    long number(String name, long fallback) {
        return number(name).orElse(fallback);
    }

    Optional<LocalDate> date(String name) {
        try {
            return find(name).map(LocalDate::parse);
        } catch (DateTimeParseException e) {
            throw new Mistake("%s takes a date such as 2024-06-01, not \"%s\"".formatted(name, e.getParsedString()), e);
        }
    }

    long limit() {
        long limit = number("limit", PAGE);
        if (limit < 1 || limit > LONGEST_PAGE) {
            throw new Mistake("limit takes a number from 1 to " + LONGEST_PAGE);
        }
        return limit;
    }

    /** The id below which the page begins. */
    long before() {
        return number("before", Long.MAX_VALUE);
    }

    /** The open rejects that the request is about. */
    BadTable.Filter rejects(long limit) {
        return new BadTable.Filter(
                number("run").orElse(null),
                find("field").orElse(null),
                find("rule").orElse(null),
                false,
                limit,
                find("search").orElse(null));
    }
}
