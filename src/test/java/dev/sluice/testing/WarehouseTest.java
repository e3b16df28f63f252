package dev.sluice.testing;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.Parameter;

/** Gives each test a new project on a new, empty warehouse. */
public abstract class WarehouseTest {
    @Parameter
    protected TestWarehouse warehouse;

    protected TestProject project;

    @BeforeEach
    void openProject() {
        project = new TestProject(warehouse);
    }

    @AfterEach
    void closeProject() {
        project.close();
    }

    protected void expect(String query, String... rows) {
        assertThat(project.rows(warehouse.quoting(query))).as(query).containsExactly(rows);
    }

    protected void execute(String... statements) {
        for (String statement : statements) {
            project.sluice("sql", warehouse.quoting(statement)).exitsWith(0);
        }
    }
}
