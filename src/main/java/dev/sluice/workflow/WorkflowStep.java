package dev.sluice.workflow;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One route in a workflow. */
public record WorkflowStep(
        String route,
        String place,
        List<String> after,
        int retries,
        Duration retryDelay,
        @Nullable Duration timeout,
        Gate gate) {}
