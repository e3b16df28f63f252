package dev.sluice.console;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sluice.camel.RouteReplay;
import dev.sluice.camel.RouteSketch;
import dev.sluice.camel.Routes;
import dev.sluice.camel.Run;
import dev.sluice.delivery.BadTable;
import dev.sluice.delivery.Progress;
import dev.sluice.delivery.RunRequest;
import dev.sluice.fault.Mistake;
import dev.sluice.option.Suggestion;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What an operator can do: run, backfill, pause, resume and replay. */
record Controls(Routes routes, Jobs jobs) {
    private static final int MOST_DATES = 3660;

    JsonNode run(Request request) {
        RouteSketch route = route(request);
        List<LocalDate> dates = dates(request);
        if (dates.isEmpty()) {
            return jobs.start("run", route.id(), job -> routes.run(new Run(RunRequest.of(route.id()), job), null));
        }
        if (!route.isTriggered()) {
            throw new Mistake(
                    "the route \"%s\" loads what arrives, so it has no dates to backfill".formatted(route.id()));
        }
        return jobs.start(
                "backfill",
                route.id(),
                job -> job.forEach(dates, day -> {
                    RunRequest ofDay = new RunRequest(route.id(), day, Map.of(), false, false, 0, Progress.NONE);
                    routes.run(new Run(ofDay, job), null);
                }));
    }

    JsonNode pause(Request request, boolean isPaused) {
        RouteSketch route = route(request);
        if (isPaused && !route.canPause()) {
            throw new Mistake(
                    "the route \"%s\" cannot be paused, since those who send to it would fail".formatted(route.id()));
        }
        routes.pauses().set(route.id(), isPaused);
        return JsonRows.object().put("route", route.id()).put("paused", isPaused);
    }

    JsonNode replay(Request request) {
        String table = request.text("table");
        BadTable.Filter filter = request.rejects(Long.MAX_VALUE);
        return jobs.start(
                "replay",
                table,
                job -> new RouteReplay(routes, table, new Run(RunRequest.of(""), job)).run(filter, null));
    }

    private RouteSketch route(Request request) {
        String id = request.text("route");
        return routes.sketches().stream()
                .filter(route -> route.id().equals(id))
                .findFirst()
                .orElseThrow(() -> new Declined(
                        404, Suggestion.unknown("route", id, routes.ids()).getMessage()));
    }

    private static List<LocalDate> dates(Request request) {
        Optional<LocalDate> from = request.date("from");
        Optional<LocalDate> to = request.date("to");
        if (from.isEmpty() && to.isEmpty()) {
            return List.of();
        }
        if (from.isEmpty() || to.isEmpty() || from.get().isAfter(to.get())) {
            throw new Mistake("a backfill needs both from and to, and from must not be after to");
        }
        if (ChronoUnit.DAYS.between(from.get(), to.get()) >= MOST_DATES) {
            throw new Mistake("a backfill takes at most %d dates".formatted(MOST_DATES));
        }
        return from.get().datesUntil(to.get().plusDays(1)).toList();
    }
}
