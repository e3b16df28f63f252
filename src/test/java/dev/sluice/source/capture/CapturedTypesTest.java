package dev.sluice.source.capture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.TestProject;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Row 1 comes by snapshot and row 2 from the log, and a query gives both. */
class CapturedTypesTest {
    private final TestProject project = new TestProject();

    @AfterEach
    void closeProject() {
        project.close();
    }

    @Test
    void postgresValuesAreThoseThatAQueryGives() {
        Shop shop = Shop.in(
                project, Shop.Kind.POSTGRES, "create type mood as enum ('glad')", "create domain count as int", """
                create table t (id int primary key, small smallint default 3, exact numeric(38,10), bare numeric, single real,
                  flag boolean, day date default '2020-01-01', local timestamp, instant timestamptz default now(), clock time,
                  doc jsonb, bytes bytea, uid uuid, numbers int[], words text[], span interval, cash money, mood mood,
                  counted count, net inet, bits bit(3), page xml)""");

        compare(shop, """
                null, 1234567890123456789012345678.0123456789, 1.50, 0.1, true, '1500-03-01', '2024-03-10 02:30:00.123456',
                '2024-06-01 08:00:00.000001+08', '23:59:59.999999', '{"a": [1, 2]}', '\\x00ff',
                '6ba7b810-9dad-11d1-80b4-00c04fd430c8', '{{1,2},{3,null}}', '{"a b",c}', '1 year 2 mons -3 days 04:05:06.5', 12.30,
                'glad', 7, '10.0.0.1', '101', '<a/>'""");
    }

    @Test
    void mariaDbValuesAreThoseThatAQueryGivesOnAServerAtUtcPlus8() {
        Shop shop = Shop.in(project, Shop.Kind.MARIADB, """
                create table t (id int primary key, huge bigint unsigned, large int unsigned, tiny tinyint(1), flag boolean,
                  instant timestamp(6) null, zero date not null, part date, zero_time datetime not null,
                  zero_instant timestamp not null default current_timestamp, local datetime(6) default '2020-01-01',
                  exact decimal(30,10), single float, clock time(3), year year, one bit(1), many bit(12), doc json,
                  bytes varbinary(4), kind enum('a', 'b'), kinds set('a', 'b'), old varchar(9) character set gbk,
                  uid uuid, body mediumtext)""");
        shop.execute("set global time_zone = '+08:00'");
        try {
            compare(shop, """
                    18446744073709551615, 4294967295, 100, 100, '2024-06-01 08:00:00.000003', '0000-00-00', '2024-06-00',
                    '0000-00-00 00:00:00', '0000-00-00 00:00:00', '2024-03-10 02:30:00.999999', -12345678901234567890.0123456789,
                    0.1, '23:59:59.123', 2024, 1, 2049, '{"a": 1}', x'00ff', 'b', 'a,b', '金额',
                    '6ba7b810-9dad-11d1-80b4-00c04fd43000', 'text'""");
        } finally {
            shop.execute("set global time_zone = 'SYSTEM'");
        }

        assertThat(project.rows(
                        "select distinct huge, tiny, instant, zero, part, zero_time, zero_instant from captured"))
                .containsExactly("18446744073709551615,100,2024-06-01T00:00:00.000003Z,,,,");
    }

    private void compare(Shop shop, String values) {
        project.routeFrom(shop.uri("tables=t"), "cdc", "read", "load:captured?mode=upsert");
        project.routeFrom("direct:query", "query", "extract:shop?table=t", "load:queried");
        shop.execute("insert into t values (1, %s)".formatted(values));
        project.run("cdc");
        shop.execute("insert into t values (2, %s)".formatted(values));
        project.run("cdc");
        project.run("query");

        String rows = "select * exclude (_run_id) from %s order by id";
        String types =
                "select column_name, data_type from information_schema.columns where table_name = '%s' order by 1";
        assertThat(project.rows(rows.formatted("captured")))
                .hasSize(2)
                .isEqualTo(project.rows(rows.formatted("queried")));
        assertThat(project.rows(types.formatted("captured"))).isEqualTo(project.rows(types.formatted("queried")));
    }
}
