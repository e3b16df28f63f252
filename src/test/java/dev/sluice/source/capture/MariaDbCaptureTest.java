package dev.sluice.source.capture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.TestDatabase;
import dev.sluice.testing.TestProject;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class MariaDbCaptureTest {
    private final TestProject project = new TestProject();
    private final Shop shop = Shop.in(
            project,
            Shop.Kind.MARIADB,
            "create table item (id int primary key, name text)",
            "insert into item values (1, 'a')");

    @AfterEach
    void closeProject() {
        project.close();
    }

    @Test
    void checkNamesTheRightsThatTheUserLacksAndTheRightsItNamesSuffice() {
        String database = shop.rows("select database()").get(0);
        shop.execute("grant select on %s.* to capture_reader@'127.0.0.1' identified by 'reader-password'"
                .formatted(database));
        project.set(new TestDatabase(shop.database().url(), "capture_reader", "reader-password")
                .properties("sluice.connections.shop"));
        project.routeFrom(shop.uri("tables=item"), "cdc", "read", "load:items?mode=upsert");
        assertThat(project.sluice("check").exitsWith(2).err())
                .contains("grant reload", "grant replication slave", "grant replication client");

        shop.execute("grant reload, replication slave, replication client on *.* to capture_reader@'127.0.0.1'");
        project.run("cdc");
        shop.execute("insert into item values (2, 'b')", "alter table item comment 'stock'");
        TestProject.Outcome outcome = project.tryRun("cdc").exitsWith(0);

        assertThat(outcome.err()).contains("the table item of shop has changed");
        assertThat(project.rows("select id from items order by id")).containsExactly("1", "2");
    }

    @Test
    void aServiceThatStopsAsItsSnapshotBeginsLeavesTheSourceUnlocked() throws SQLException {
        String locking = "select id from information_schema.processlist where state = 'Waiting for backup lock'";
        shop.execute("create table busy (id int)");
        project.routeFrom(shop.uri("tables=item&snapshotLockTimeoutMs=120000"), "cdc", "read", "load:items");
        List<String> snapshot;
        try (Connection writer = shop.database().connect();
                Statement statement = writer.createStatement()) {
            statement.execute("lock tables busy write");
            TestProject.Service service = project.serve();
            TestProject.await(() -> assertThat(shop.rows(locking)).hasSize(1));
            snapshot = shop.rows(locking);
            service.close();
            // Cut off here, it would connect again and take locks that nobody frees.
            assertThat(shop.rows(locking)).isEqualTo(snapshot);
        }
        TestProject.await(() -> assertThat(shop.rows("select id from information_schema.processlist"))
                .doesNotContainAnyElementsOf(snapshot));
        shop.execute("set lock_wait_timeout = 1", "insert into item values (2, 'b')");
        assertThat(shop.rows("select id from item order by id")).containsExactly("1", "2");
    }
}
