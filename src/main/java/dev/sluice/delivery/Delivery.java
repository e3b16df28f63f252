package dev.sluice.delivery;

import dev.sluice.project.Project;
import dev.sluice.table.TableFiles;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;

/** What a source and the steps see of the delivery that they serve. */
public interface Delivery {
    RunRequest request();

    Project project();

    /** The table files as they were when the delivery began. */
    TableFiles tables();

    /** What {@code now} means in a rule. */
    Instant startedAt();

    /** The date given, else yesterday in the project's zone. */
    LocalDate businessDate();

    /** All steps' {@link Step#sourceColumns}. */
    List<String> sourceColumns();

    Source source();

    Sink sink();

    /** A stored part of the route's position. Only from {@link Source#open}. */
    Optional<String> position(String name);

    /**
     * Sets a part of the position with the commit, which fails if another delivery has set it since it was read.
     * From any thread.
     */
    void advance(String name, String value);

    /** Ends the delivery as skipped. Only from {@link Source#open}. */
    void skip(String why);

    /** From any thread. The same words are kept once. */
    void warn(String message);
}
