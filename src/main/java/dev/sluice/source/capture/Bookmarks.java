package dev.sluice.source.capture;

import dev.sluice.delivery.RunRequest;
import dev.sluice.delivery.State;
import dev.sluice.fault.Outage;
import dev.sluice.warehouse.Session;
import dev.sluice.warehouse.Warehouse;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.apache.commons.lang3.StringUtils;

/** Reads a route's position, and moves it where no row goes with it, so that an idle source fills no run log. */
final class Bookmarks {
    private static final int LONGEST_ROUTE = 30;

    private final Warehouse warehouse;
    private final RunRequest request;

    Bookmarks(Warehouse warehouse, RunRequest request) {
        this.warehouse = warehouse;
        this.request = request;
    }

    /** The slot's name is drawn and stored first: no two warehouses share one, and a reset always finds it. */
    Bookmark load() {
        Map<String, String> entries = new HashMap<>();
        try (Session session = request.dryRun() ? warehouse.rehearse() : warehouse.open()) {
            State.ofRoute(session, request.route())
                    .all()
                    .forEach((name, entry) -> entry.find().ifPresent(value -> entries.put(name, value)));
        }
        Bookmark stored = new Bookmark(entries);
        if (stored.find(Bookmark.SLOT).isPresent()) {
            return stored;
        }
        String route = request.route().toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "_");
        String slot = "sluice_%s_%s"
                .formatted(
                        StringUtils.left(route, LONGEST_ROUTE),
                        StringUtils.right(UUID.randomUUID().toString(), 12));
        Bookmark named = stored.with(Map.of(Bookmark.SLOT, slot));
        move(stored, named);
        return named;
    }

    /** Fails if another process has moved it. */
    void move(Bookmark from, Bookmark to) {
        if (request.isTrial()) {
            return;
        }
        try (Session session = warehouse.open()) {
            State state = State.ofRoute(session, request.route());
            to.changesSince(from).forEach((name, value) -> {
                State.Entry entry = state.get(name);
                if (!Objects.equals(entry.value(), from.entries().get(name))) {
                    throw new Outage("the position of %s was moved or reset meanwhile".formatted(request.route()));
                }
                state.put(name, value, entry.version());
            });
            session.commit();
        }
    }
}
