package dev.sluice.cli;

import dev.sluice.fault.Fault;
import io.quarkus.logging.LoggingFilter;
import java.util.logging.Filter;
import java.util.logging.LogRecord;

/** Keeps Camel's stack trace of a fault out of the log: the fault has been told in a line of its own. */
@LoggingFilter(name = "fault-traces")
public final class FaultTraces implements Filter {
    @Override
    public boolean isLoggable(LogRecord entry) {
        return !(entry.getThrown() instanceof Fault
                && String.valueOf(entry.getLoggerName()).startsWith("org.apache.camel"));
    }
}
