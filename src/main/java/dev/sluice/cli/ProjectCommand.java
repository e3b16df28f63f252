package dev.sluice.cli;

import dev.sluice.fault.Fault;
import dev.sluice.fault.Mistake;
import dev.sluice.project.Project;
import java.nio.file.Files;
import java.nio.file.Path;

/** A command that works on a project. */
abstract class ProjectCommand implements Subcommand {
    abstract int execute(Invocation invocation, Project project);

    /** Whether it uses the warehouse, which a service may hold and then has to run it. */
    boolean goesToService() {
        return true;
    }

    @Override
    public final int execute(Invocation invocation, Path projectFolder) {
        Invocation.Service service = invocation.service();
        if (service != null) {
            if (!goesToService()) {
                throw new Mistake("a running service does not take this command");
            }
            return redacting(invocation, service.project());
        }
        if (!Files.isDirectory(projectFolder)) {
            throw new Mistake("there is no project folder " + projectFolder);
        }
        try (Project project = new Project(projectFolder)) {
            return redacting(invocation, project);
        }
    }

    private int redacting(Invocation invocation, Project project) {
        try {
            return execute(invocation, project);
        } catch (Fault fault) {
            invocation.terminal().flush();
            invocation.terminal().complain(project.redact(fault.getMessage()));
            return ExitCode.of(fault);
        }
    }
}
