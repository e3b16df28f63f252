package dev.sluice.camel;

import dev.sluice.delivery.RunSummary;
import dev.sluice.fault.Fault;
import dev.sluice.project.Project;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes a served route's outcomes to the log, a line each. */
record LoggingListener(String route, Project project) implements RunListener {
    private static final Logger LOG = LoggerFactory.getLogger("sluice");

    @Override
    public void delivered(RunSummary summary) {
        summary.warnings().forEach(warning -> notice(summary.source() + ": " + warning));
        String line = route + ": " + project.redact(Outcomes.describe(summary));
        if (summary.fault() == null) {
            LOG.info("{}", line);
        } else {
            LOG.error("{}", line);
        }
    }

    @Override
    public void failed(Fault fault) {
        LOG.error("{}: {}", route, project.redact(fault.getMessage()));
    }

    @Override
    public void notice(String message) {
        LOG.warn("{}: {}", route, project.redact(message));
    }
}
