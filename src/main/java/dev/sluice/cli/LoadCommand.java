package dev.sluice.cli;

import static java.util.Objects.requireNonNull;

import dev.sluice.delivery.Pipeline;
import dev.sluice.delivery.Source;
import dev.sluice.format.Reading;
import dev.sluice.load.Load;
import dev.sluice.load.Routeless;
import dev.sluice.option.Option;
import dev.sluice.option.Options;
import dev.sluice.project.Project;
import dev.sluice.record.Names;
import dev.sluice.source.FilePayload;
import dev.sluice.source.FileSource;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(description = "Load a file with no route, by the table's file if it has one.")
final class LoadCommand extends DeliveryCommand {
    private static final Pattern ENDINGS = Pattern.compile("(\\.\\p{Alnum}{1,6})?(\\.gz)?$", Pattern.CASE_INSENSITIVE);

    @Parameters(paramLabel = "FILE", description = "CSV, TSV, XLS, XLSX, JSON or JSON Lines, maybe in gzip.")
    Path file = Path.of("");

    @CommandLine.Option(names = "--table", paramLabel = "T", description = "The table. Default: the file's name.")
    @Nullable
    String table;

    private final Map<Option<?>, OptionSpec> flags = new HashMap<>();

    /** Offers the options of {@code etl:read} and {@code etl:load}. */
    @Spec
    void addStepOptions(CommandSpec command) {
        Stream.concat(Reading.OPTIONS.stream(), Load.OPTIONS.stream()).forEach(option -> {
            OptionSpec flag = OptionSpec.builder(flagOf(option))
                    .type(String.class)
                    .paramLabel("V")
                    .description(option.help().replace("%", "%%"))
                    .build();
            flags.put(option, flag);
            command.addOption(flag);
        });
    }

    @Override
    int execute(Invocation invocation, Project project) {
        Path input = invocation.existingFile(file);
        String target = table != null ? table : tableNamedAfter(input);
        Pipeline pipeline = Routeless.pipeline(project.tables(), target, given(Load.OPTIONS));
        Source source = new FileSource(new FilePayload(input), new Reading(given(Reading.OPTIONS)));
        return new WarehouseDoor(invocation, project)
                .enter(() -> report(
                        invocation,
                        project,
                        report -> report.delivered(pipeline.run(
                                project, source, request(Routeless.routeOf(target), date, report.progress())))));
    }

    private static String tableNamedAfter(Path file) {
        String name = ENDINGS.matcher(String.valueOf(file.getFileName())).replaceFirst("");
        return Names.snakeCase(name).replaceAll("[^\\p{L}\\p{N}_]+", "_");
    }

    private Options given(List<Option<?>> declared) {
        Map<String, String> values = new HashMap<>();
        for (Option<?> option : declared) {
            String value = requireNonNull(flags.get(option)).getValue();
            if (value != null) {
                values.put(option.name(), value);
            }
        }
        return Options.of(declared, values);
    }

    /** {@code --format} is the format of the outcome, as in the other commands. */
    private static String flagOf(Option<?> option) {
        return option.name().equals("format")
                ? "--input-format"
                : "--" + Names.snakeCase(option.name()).replace('_', '-');
    }
}
