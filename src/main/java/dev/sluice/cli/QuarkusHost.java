package dev.sluice.cli;

import static java.util.Objects.requireNonNull;

import dev.sluice.fault.Mistake;
import dev.sluice.project.Project;
import dev.sluice.project.Settings;
import io.quarkus.arc.Arc;
import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.QuarkusApplication;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.ToIntFunction;
import org.apache.camel.CamelContext;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Starts Quarkus, with the project's settings, for the time of one command. */
final class QuarkusHost implements CamelHost {
    private static final Duration LONGEST_STOP = Duration.ofSeconds(28);

    /** Quarkus makes the application itself, so the work cannot be passed to it. */
    private static final AtomicReference<Runnable> WORK = new AtomicReference<>();

    @RegisterForReflection
    public static final class Job implements QuarkusApplication {
        @Override
        public int run(String... none) {
            requireNonNull(WORK.get()).run();
            return 0;
        }
    }

    @Override
    public int run(Project project, boolean isService, ToIntFunction<CamelContext> work) {
        ProjectConfig.use(project, isService);
        CompletableFuture<Integer> exitCode = new CompletableFuture<>();
        Thread command = Thread.currentThread();
        CountDownLatch ended = new CountDownLatch(1);
        WORK.set(() -> {
            StopSignal.onStop(() -> {
                if (ended.getCount() > 0) {
                    command.interrupt();
                    await(ended);
                    project.close();
                }
            });
            try {
                exitCode.complete(work.applyAsInt(
                        Arc.container().instance(CamelContext.class).get()));
            } catch (RuntimeException e) {
                exitCode.completeExceptionally(e);
            } finally {
                ended.countDown();
                Thread.interrupted();
            }
        });
        Quarkus.run(Job.class, (code, failure) -> {
            if (failure != null && ended.getCount() == 0) {
                exitCode.completeExceptionally(failure);
            } else if (failure != null) {
                String reason = ExceptionUtils.getRootCause(failure).getMessage();
                exitCode.completeExceptionally(new Mistake("cannot start: " + reason, failure).at(Settings.FILE));
            }
        });
        try {
            return exitCode.getNow(ExitCode.FAILED);
        } catch (CompletionException e) {
            throw ExceptionUtils.asRuntimeException(e.getCause());
        }
    }

    private static void await(CountDownLatch ended) {
        try {
            ended.await(LONGEST_STOP.toSeconds(), TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
