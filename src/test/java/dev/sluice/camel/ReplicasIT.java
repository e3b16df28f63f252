package dev.sluice.camel;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.OnSharedWarehouses;
import dev.sluice.testing.TestProject;
import dev.sluice.testing.TestWarehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.IntStream;

/** Real processes on one folder. */
class ReplicasIT {
    private static final int FILES = 6;
    private static final int ROWS = 20_000;

    private int dropped;

    @OnSharedWarehouses
    void withTheOwnerPausedAndThenTheNextKilledEachRowLoadsOnce(TestWarehouse warehouse)
            throws IOException, InterruptedException {
        try (TestProject project =
                new TestProject(warehouse).set("sluice.replicas.timeout=3s").route("items", "read", "load:items")) {
            Process first = project.spawn("serve");
            dropAndAwaitOne(project);
            Process second = project.spawn("serve");
            project.awaitRows("select count(*) from etl_replica", "2");

            dropAndAwaitOne(project);
            signal("STOP", first);
            awaitAll(project);
            dropAndAwaitOne(project);
            signal("CONT", first);
            TestProject.await(() -> assertThat(project.processLog()).contains("stands by"));
            dropAndAwaitOne(project);
            second.destroyForcibly().waitFor();
            awaitAll(project);

            assertThat(project.rows("select count(*), count(distinct id) from items"))
                    .containsExactly(dropped * ROWS + "," + dropped * ROWS);
            assertThat(project.files("inbox/items/.done")).hasSize(dropped);
        }
    }

    /** Returns while the owner is at work on the others. */
    private void dropAndAwaitOne(TestProject project) {
        for (int last = dropped + FILES; dropped < last; dropped++) {
            project.write(
                    "inbox/items/" + dropped + ".csv",
                    IntStream.range(dropped * ROWS, (dropped + 1) * ROWS)
                            .mapToObj(id -> id + "\n")
                            .collect(joining("", "id\n", "")));
        }
        Path first = project.folder().resolve("inbox/items/" + (dropped - FILES) + ".csv");
        TestProject.await(() -> assertThat(first).as(project.processLog()).doesNotExist());
    }

    private static void awaitAll(TestProject project) {
        TestProject.await(() -> assertThat(project.files("inbox/items"))
                .as(project.processLog())
                .allMatch(name -> name.startsWith(".done/")));
    }

    private static void signal(String name, Process process) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid())
                        .start()
                        .waitFor())
                .isZero();
    }
}
