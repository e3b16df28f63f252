package dev.sluice.delivery;

import org.jspecify.annotations.Nullable;

/** What one step decides for a set of staged rows, and under which rule. */
public record Verdict(
        Outcome outcome, String step, @Nullable String field, String rule) {
    public static Verdict rejected(String step, @Nullable String field, String rule) {
        return new Verdict(Outcome.REJECTED, step, field, rule);
    }
}
