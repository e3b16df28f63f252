package dev.sluice.cli;

import dev.sluice.camel.Routes;
import dev.sluice.delivery.State;
import dev.sluice.warehouse.Warehouse;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "reset", description = "Clear a route's position, so that it reads its source from the start.")
final class StateResetCommand extends StateChangeCommand {
    @Override
    String change(Warehouse warehouse, Routes routes) {
        routes.forget(
                route,
                warehouse.write(
                        List.of(), session -> State.ofRoute(session, route).reset()));
        return route + " will read its source from the start; the rows that it has loaded stay";
    }
}
