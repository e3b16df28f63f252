package dev.sluice.delivery;

import java.time.LocalDate;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a delivery is asked to do, beyond its route.
 *
 * @param date the business date, if one was given; then watermarks are left alone
 * @param force whether to load a file that would be skipped
 * @param dryRun whether to do all the work and keep none of it
 * @param sample if above 0, how many rows to load into {@code TABLE_debug}, with positions left alone
 */
public record RunRequest(
        String route,
        @Nullable LocalDate date,
        Map<String, String> parameters,
        boolean force,
        boolean dryRun,
        long sample,
        Progress progress) {

    public static RunRequest of(String route) {
        return new RunRequest(route, null, Map.of(), false, false, 0, Progress.NONE);
    }

    /** Whether the source must not hear of the outcome: its file stays, its offsets too. */
    public boolean isTrial() {
        return dryRun || sample > 0;
    }
}
