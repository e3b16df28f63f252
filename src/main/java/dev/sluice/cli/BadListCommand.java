package dev.sluice.cli;

import dev.sluice.delivery.BadTable;
import dev.sluice.warehouse.Warehouse;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "list", description = "List a table's latest rejects, with their reasons.")
final class BadListCommand extends QueryCommand {
    @Parameters(paramLabel = "TABLE", description = "The table that the records were meant for.")
    String table = "";

    @CommandLine.Option(names = "--run", paramLabel = "ID", description = "Only those of this run.")
    @Nullable
    Long run;

    @CommandLine.Option(names = "--field", paramLabel = "NAME", description = "Only those rejected for this field.")
    @Nullable
    String field;

    @CommandLine.Option(names = "--rule", paramLabel = "NAME", description = "Only those rejected by this rule.")
    @Nullable
    String rule;

    @CommandLine.Option(names = "--replayed", description = "Also those that were replayed since.")
    boolean replayed;

    @CommandLine.Option(names = "--limit", paramLabel = "N", description = "How many to list. Default: 100.")
    int limit = 100;

    @Override
    void print(Warehouse warehouse, Terminal terminal) {
        BadTable.Filter filter = new BadTable.Filter(run, field, rule, replayed, positive(limit));
        format.print(terminal, results -> new BadTable(warehouse, table).list(filter, results));
    }
}
