package dev.sluice.delivery;

import dev.sluice.delivery.Progress.Phase;
import dev.sluice.delivery.RunSummary.Status;
import dev.sluice.fault.DeliveryFault;
import dev.sluice.fault.Fault;
import dev.sluice.fault.Mistake;
import dev.sluice.fault.Outage;
import dev.sluice.option.Option;
import dev.sluice.project.Project;
import dev.sluice.table.TableFiles;
import dev.sluice.warehouse.Refusal;
import dev.sluice.warehouse.Session;
import dev.sluice.warehouse.Warehouse;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * One delivery, to its end. The first attempt trusts the warehouse to take every row. If it refuses one, a second,
 * careful attempt finds out which.
 */
final class Run {
    private static final Logger LOG = Logger.getLogger(Run.class);
    private static final Duration LOOK_UP_FOR = Duration.ofSeconds(15);
    private static final long LOOK_UP_PAUSE_MILLIS = 250;

    private final Project project;
    private final RunRequest request;
    private final Source source;
    private final List<Step> steps;
    private final Sink sink;
    private final TableFiles tables;
    private final Instant startedAt = Instant.now().truncatedTo(ChronoUnit.MICROS);
    private final List<Witness> witnesses;
    private long id;
    private boolean isRecorded;

    Run(Project project, RunRequest request, Source source, List<Step> steps, Sink sink) {
        this.project = project;
        this.request = request;
        this.source = source;
        this.steps = steps;
        this.sink = sink;
        this.tables = project.tables();
        this.witnesses = Witnesses.of(project).hearing(request);
    }

    RunSummary execute() {
        RunSummary summary = attempts();
        LOG.debugf("%s: run %d ends %s", request.route(), id, Option.word(summary.status()));
        witnesses.forEach(witness -> witness.ended(source, summary, isRecorded));
        return summary;
    }

    private RunSummary attempts() {
        try {
            try {
                return attempt(false);
            } catch (Refusal | StartOver e) {
                LOG.debugf("Reading %s again: %s", source.name(), e.getMessage());
                return attempt(true);
            }
        } catch (Fault fault) {
            return summary(null, fault);
        } finally {
            settle();
        }
    }

    /** The outcome stands whatever happens here, and the next delivery or start settles again. */
    private void settle() {
        try {
            if (!request.isTrial()) {
                sink.settle(project);
            }
        } catch (Fault fault) {
            LOG.warn(project.redact(fault.getMessage()));
        }
    }

    private RunSummary attempt(boolean careful) {
        Warehouse warehouse = project.warehouse();
        try (Attempt attempt = new Attempt(this, request.dryRun() ? warehouse.rehearse() : warehouse.open(), careful)) {
            try {
                return complete(attempt);
            } catch (Refusal | StartOver e) {
                if (!careful) {
                    throw e;
                }
                return fail(attempt, new DeliveryFault("the warehouse refuses the delivery: " + e.getMessage(), e));
            } catch (Fault fault) {
                return fail(attempt, fault);
            } catch (RuntimeException | VirtualMachineError | LinkageError e) {
                LOG.error("A fault in Sluice itself", e);
                return fail(attempt, new Outage("a fault in Sluice itself: " + e, e));
            }
        }
    }

    private RunSummary complete(Attempt attempt) {
        Session session = attempt.session();
        if (id == 0 && !request.dryRun()) {
            id = session.dialect().nextRunId(session);
        }
        attempt.perform();
        RunSummary summary = summary(attempt, null);
        if (request.dryRun()) {
            return summary;
        }
        record(session, attempt, summary);
        request.fence().check(session);
        attempt.enter(Phase.COMMIT);
        try {
            session.commit();
        } catch (Outage lost) {
            LOG.debugf("%s: run %d has no answer to its commit", request.route(), id);
            session.close();
            if (!wasCommitted(attempt.locks(), lost)) {
                throw lost;
            }
        }
        isRecorded = true;
        attempt.enter(Phase.ACKNOWLEDGE);
        return summary;
    }

    private void record(Session session, Attempt attempt, RunSummary summary) {
        witnesses.forEach(witness -> witness.record(session, source, summary, attempt.schemaChanges()));
        RunLog.write(session, this, summary, attempt.lanes());
    }

    /** The locks are free only once the transaction whose reply was lost has ended, one way or the other. */
    private boolean wasCommitted(List<String> locks, Outage lost) {
        Instant giveUp = Instant.now().plus(LOOK_UP_FOR);
        while (true) {
            try {
                return project.warehouse().write(locks, session -> RunLog.has(session, this));
            } catch (Outage stillDown) {
                if (Instant.now().isAfter(giveUp) || !pause()) {
                    throw new Outage(
                            lost.getMessage() + "; whether run " + id + " was committed is not known yet", lost);
                }
            }
        }
    }

    private static boolean pause() {
        try {
            Thread.sleep(LOOK_UP_PAUSE_MILLIS);
            return true;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    /** Rolls back, and keeps the reason. Only a delivery that is itself at fault keeps its rejects too. */
    private RunSummary fail(Attempt attempt, Fault fault) {
        RunSummary summary = summary(attempt, fault);
        attempt.session().close();
        if (request.dryRun() || id == 0) {
            return summary;
        }
        List<Rejects> asides = fault instanceof DeliveryFault && !source.isReplay() && !source.comesAgain()
                ? attempt.lanes().stream()
                        .flatMap(lane -> lane.asides().stream())
                        .toList()
                : List.of();
        // A delivery that was told to stop still says so in the log.
        boolean interrupted = Thread.interrupted();
        try (Session session = project.warehouse().open()) {
            session.lock(asides.isEmpty() ? List.of() : attempt.locks());
            asides.forEach(aside -> aside.prepare(session));
            asides.forEach(aside -> aside.store(session, id, Instant.now()));
            record(session, attempt, summary);
            if (fault instanceof DeliveryFault) {
                request.fence().check(session);
            }
            session.commit();
            isRecorded = true;
            return summary;
        } catch (Outage | Mistake | Refusal e) {
            // Until its reason is stored, a wrong delivery is not done with.
            return fault instanceof DeliveryFault
                    ? summary(attempt, new Outage(String.valueOf(e.getMessage()), e))
                    : summary;
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private RunSummary summary(@Nullable Attempt attempt, @Nullable Fault fault) {
        List<Lane> lanes = attempt == null ? List.of() : attempt.lanes();
        Map<String, Counts> counts = new LinkedHashMap<>();
        for (Lane lane : lanes) {
            Counts all = lane.ledger().counts();
            counts.put(lane.table(), fault == null ? all : all.rolledBack());
        }
        String skipped = attempt == null ? null : attempt.skipped().orElse(null);
        Status status = fault == null
                ? (skipped == null ? Status.OK : Status.SKIPPED)
                : (fault instanceof DeliveryFault wrong && wrong.isBlocked() ? Status.BLOCKED : Status.FAILED);
        Fault safe = fault == null ? null : fault.reworded(project.redact(fault.getMessage()));
        return new RunSummary(
                id,
                request.route(),
                project.redact(source.name()),
                status,
                counts,
                Duration.between(startedAt, Instant.now()),
                safe == null ? skipped : safe.getMessage(),
                attempt == null ? List.of() : attempt.warnings(),
                lanes.stream()
                        .flatMap(lane -> lane.ledger().findings().stream())
                        .toList(),
                lanes.stream().flatMap(lane -> lane.ledger().checks().stream()).toList(),
                attempt == null ? List.of() : attempt.session().takeTranscript(),
                safe);
    }

    long id() {
        return id;
    }

    Project project() {
        return project;
    }

    RunRequest request() {
        return request;
    }

    Source source() {
        return source;
    }

    List<Step> steps() {
        return steps;
    }

    Sink sink() {
        return sink;
    }

    TableFiles tables() {
        return tables;
    }

    Instant startedAt() {
        return startedAt;
    }

    LocalDate businessDate() {
        return source.businessDate(Objects.requireNonNullElseGet(
                request.date() == null ? request.impliedDate() : request.date(),
                () -> LocalDate.ofInstant(startedAt, project.zone()).minusDays(1)));
    }
}
