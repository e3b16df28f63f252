package dev.sluice.step;

import dev.sluice.delivery.Lane;
import dev.sluice.delivery.Outline;
import dev.sluice.delivery.Stage;
import dev.sluice.delivery.Step;
import dev.sluice.option.Option;
import java.util.List;

/**
 * {@code etl:aggregate}: says that the route keeps a summary. The load does the work, since a summary belongs to its
 * table and every writer must keep it.
 */
public final class Aggregate implements Step {
    public static final List<Option<?>> OPTIONS = List.of();

    private final String summary;

    public Aggregate(String summary) {
        this.summary = summary;
    }

    @Override
    public String name() {
        return "aggregate:" + summary;
    }

    @Override
    public void check(Outline outline) {
        if (!summary.contains(Outline.EACH_TABLE)) {
            outline.addSummary(outline.tables().summary(summary));
        }
    }

    @Override
    public Stage open(Lane lane) {
        return new Stage() {};
    }
}
