package dev.sluice.cli;

import dev.sluice.fault.Mistake;
import dev.sluice.format.Reading;
import dev.sluice.option.Options;
import dev.sluice.profile.Join;
import dev.sluice.profile.Profile;
import dev.sluice.profile.ProfileJson;
import dev.sluice.profile.ProfilePage;
import dev.sluice.profile.Subject;
import dev.sluice.profile.Survey;
import dev.sluice.project.Project;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;

@Command(description = "Describe a file or a table: types, gaps, ranges, frequent values, outliers and keys.")
final class ProfileCommand extends SubjectCommand {
    enum Format {
        TEXT,
        JSON,
        HTML
    }

    @CommandLine.Option(names = "--format", paramLabel = "text|json|html", description = "How to print the profile.")
    Format format = Format.TEXT;

    @CommandLine.Option(names = "--join", paramLabel = "OTHER", description = "Also try a join to this file or table.")
    @Nullable
    String other;

    @CommandLine.Option(
            names = "--on",
            paramLabel = "A:B",
            split = ",",
            description = "Join column A of SOURCE to column B of OTHER. One name stands for both.")
    List<String> on = new ArrayList<>();

    @Override
    void requireFit(Invocation.Service service, Path projectFolder) {}

    @Override
    int execute(Invocation invocation, Project project) {
        if ((other == null) != on.isEmpty()) {
            throw new Mistake("--join and --on go together, as in --join customers.csv --on customer_id:id");
        }
        Subject subject = subject(invocation, project);
        Optional<Subject> joined = Optional.ofNullable(other)
                .map(name -> subject(invocation, project, name, Options.of(Reading.OPTIONS, Map.of())));
        return withAccess(invocation, project, Stream.concat(Stream.of(subject), joined.stream()), () -> {
            Survey survey = subject.survey(project.zone());
            Optional<Join> join = joined.map(right -> Join.of(survey, right.survey(project.zone()), on));
            Profile profile = Profile.of(survey);
            Terminal terminal = invocation.terminal();
            switch (format) {
                case TEXT -> new ProfilePrinter(terminal).print(profile, join);
                case JSON -> terminal.print(ProfileJson.of(profile, join));
                case HTML -> terminal.print(ProfilePage.of(profile, join));
            }
        });
    }
}
