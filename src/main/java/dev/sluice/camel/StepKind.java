package dev.sluice.camel;

import dev.sluice.delivery.Step;
import dev.sluice.fault.Mistake;
import dev.sluice.format.Reading;
import dev.sluice.load.Load;
import dev.sluice.load.Send;
import dev.sluice.load.export.Export;
import dev.sluice.option.Option;
import dev.sluice.option.Options;
import dev.sluice.option.Suggestion;
import dev.sluice.source.extract.Extract;
import dev.sluice.source.rest.Fetch;
import dev.sluice.step.Aggregate;
import dev.sluice.step.Checksum;
import dev.sluice.step.Dedup;
import dev.sluice.step.Each;
import dev.sluice.step.Enrich;
import dev.sluice.step.Validate;
import java.util.List;

/**
 * One kind of {@code etl:} endpoint.
 *
 * @param argument what follows the name, such as TABLE; empty where nothing does
 */
record StepKind(String name, String argument, List<Option<?>> options, Factory factory) {
    @FunctionalInterface
    interface Factory {
        Action create(String argument, Options options, EtlComponent component);
    }

    private static final String NONE = "";
    private static final String TABLE = "TABLE";

    static final List<StepKind> ALL = List.of(
            new StepKind("read", NONE, Reading.OPTIONS, (none, options, etl) -> read(new Reading(options))),
            new StepKind(
                    "fetch",
                    NONE,
                    Fetch.OPTIONS,
                    (none, options, etl) -> fetch(new Fetch(options, etl.getCamelContext()))),
            new StepKind(
                    "extract",
                    "CONNECTION",
                    Extract.OPTIONS,
                    (name, options, etl) -> extract(new Extract(name, options))),
            new StepKind("checksum", NONE, Checksum.OPTIONS, (none, options, etl) -> add(new Checksum(options))),
            new StepKind("validate", TABLE, List.of(), (table, options, etl) -> add(new Validate(table))),
            new StepKind("dedup", NONE, Dedup.OPTIONS, (none, options, etl) -> add(new Dedup(options))),
            new StepKind("enrich", TABLE, Enrich.OPTIONS, (table, options, etl) -> add(new Enrich(table, options))),
            new StepKind(
                    "each",
                    NONE,
                    Each.OPTIONS,
                    (none, options, etl) -> add(new Each(etl.caller(options.get(Each.URI))))),
            new StepKind("aggregate", TABLE, List.of(), (table, options, etl) -> add(new Aggregate(table))),
            new StepKind(
                    "load",
                    TABLE,
                    Load.ROUTE_OPTIONS,
                    (table, options, etl) -> new Action.End(new Load(table, options))),
            new StepKind(
                    "export",
                    "FOLDER",
                    Export.OPTIONS,
                    (folder, options, etl) -> new Action.End(new Export(folder, options))),
            new StepKind(
                    "send", "NAME", Send.OPTIONS, (name, options, etl) -> new Action.End(new Send(name, options))));

    static Action actionOf(EtlUri uri, EtlComponent component) {
        StepKind kind = ALL.stream()
                .filter(known -> known.name.equals(uri.kind()))
                .findFirst()
                .orElseThrow(() -> Suggestion.unknown(
                        "step", uri.kind(), ALL.stream().map(StepKind::name).toList()));
        if (kind.argument.isEmpty() && !uri.argument().isEmpty()) {
            throw new Mistake("etl:%1$s takes no name; options follow a question mark, as in etl:%1$s?option=value"
                    .formatted(kind.name));
        }
        if (!kind.argument.isEmpty() && uri.argument().isEmpty()) {
            throw new Mistake("a name is missing; write etl:%s:%s".formatted(kind.name, kind.argument));
        }
        uri.refuseSplitAddress(kind.options.stream().map(Option::name).toList());
        return kind.factory.create(uri.argument(), Options.of(kind.options, uri.options()), component);
    }

    private static Action read(Reading reading) {
        return new Action.Begin(message -> Input.of(message).source(reading), sink -> {}, reading);
    }

    private static Action fetch(Fetch fetch) {
        return new Action.Begin(message -> fetch.source());
    }

    private static Action extract(Extract extract) {
        return new Action.Begin(message -> extract.source(), extract::check);
    }

    private static Action add(Step step) {
        return new Action.Add(step);
    }
}
