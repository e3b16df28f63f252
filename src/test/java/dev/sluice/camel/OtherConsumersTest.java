package dev.sluice.camel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.TestProject;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class OtherConsumersTest {
    @AutoClose
    private final TestProject project = new TestProject();

    @Test
    void mapsAndTextFromStockConsumersLoadAndDedupKeepsEachOnce() {
        project.routeYaml("events", """
                - route:
                    id: tick
                    from:
                      uri: timer:tick?repeatCount=3&delay=0&period=10
                      steps:
                        - setBody: {constant: '[{"id": 1}, {"id": 2}]'}
                        - to: seda:events
                        - setHeader: {name: id, constant: '3'}
                        - setBody: {simple: '${headers}'}
                        - to: seda:events
                - route:
                    id: events
                    from:
                      uri: seda:events?pollTimeout=50
                      steps:
                        - to: etl:read
                        - to: etl:dedup?key=id
                        - to: etl:load:events
                """);

        project.serve();

        project.awaitRows("select sum(rows_read), sum(rows_duplicate) from etl_run", "9,6");
        assertThat(project.rows("select id from events order by 1")).containsExactly("1", "2", "3");
    }
}
