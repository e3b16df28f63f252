"""Change capture from PostgreSQL into PostgreSQL: its rate beside a bare Debezium engine, and its delay."""
import functools
import os
import subprocess
import time

from kit import HERE, Project, call, compare, note, same, wanted
from servers import Database, scratch

TABLE = """create table orders (id bigint primary key, order_no text, qty int, amount numeric(12,2), status text,
           order_time timestamptz)"""
ROWS = "insert into orders select n, 'NO' || n, n % 9, n / 100.0, 'paid', clock_timestamp() from generate_series({}, {}) n"
LIBRARIES = os.environ.get("SLUICE_LIBRARIES", f"{HERE.parent}/target/quarkus-app/lib/main/*:{HERE.parent}/target/quarkus-app/lib/boot/*")


def captured():
    """A project that has taken its snapshot of one row."""
    p = Project()
    shop = p.source("shop", "postgresql")
    shop.sql(f"{TABLE}; {ROWS.format(0, 0)}")
    p.route("cdc", "read", "load:ods_orders?mode=upsert", source="debezium-postgres:shop?tables=orders")
    p.run("cdc", loaded=1)
    return p, shop


def write(shop, rows, each):
    shop.sql(";".join(ROWS.format(first, min(first + each - 1, rows)) for first in range(1, rows + 1, each)))


def free_slots(shop):
    shop.sql("select pg_drop_replication_slot(slot_name) from pg_replication_slots where not active")


def sluice(rows, each):
    free_slots(Database("postgresql"))
    p, shop = captured()
    write(shop, rows, each)
    return lambda: p.run("cdc", loaded=rows)


@functools.cache
def bare_classes():
    folder = scratch()
    call(["javac", "-proc:none", "-cp", LIBRARIES, "-d", folder, HERE / "BareEngine.java"])
    return folder


def bare(rows, each):
    shop = Database("postgresql")
    shop.sql(f"{TABLE}; create publication bare for table orders")
    shop.sql(f"select pg_create_logical_replication_slot('{shop.name}', 'pgoutput')")
    write(shop, rows, each)
    settings = {
        "name": "bare", "topic.prefix": "bare", "connector.class": "io.debezium.connector.postgresql.PostgresConnector",
        "offset.storage": "org.apache.kafka.connect.storage.MemoryOffsetBackingStore",
        "database.hostname": "127.0.0.1", "database.port": shop.port, "database.user": shop.user,
        "database.dbname": shop.name, "plugin.name": "pgoutput", "slot.name": shop.name, "publication.name": "bare",
        "poll.interval.ms": 20, "snapshot.mode": "configuration_based",
        "snapshot.mode.configuration.based.start.stream": "true", "extended.headers.enabled": "false",
    }
    command = ["java", "-XX:+UseSerialGC", "-cp", f"{bare_classes()}:{LIBRARIES}", "BareEngine", str(rows),
               *(f"{name}={value}" for name, value in settings.items())]
    return lambda: call(command, timeout=600)


def delay(changes=300, pause=0.05):
    """From just before each commit to the first time that a query of the warehouse sees its row."""
    p, shop = captured()
    service = subprocess.Popen(p.command("serve"), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        shop.sql(ROWS.format(1, 1))
        give_up = time.time() + 120
        while p.warehouse.sql("select count(*) from ods_orders") != "2":
            same("the service is loading", time.time() < give_up, True)
            time.sleep(0.2)
        writer = subprocess.Popen(shop.client, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True)
        writer.stdin.write("".join(f"{ROWS.format(n, n)}; select pg_sleep({pause});\n" for n in range(2, changes + 2)))
        writer.stdin.close()
        delays = []
        while len(delays) < changes:
            same("the service is loading", time.time() < give_up, True)
            delays += map(float, p.warehouse.sql("select extract(epoch from clock_timestamp() - order_time)"
                                                 f" from ods_orders where id > {len(delays) + 1}").split())
            time.sleep(0.03)
        writer.wait()
    finally:
        service.terminate()
        service.wait()
    delays.sort()
    note("capture: delay from commit to warehouse",
         f"median {delays[changes // 2]:.2f} s, p99 {delays[changes * 99 // 100]:.2f} s (goal: p99 under 2 s)")


def main(settings):
    rows = min(settings.rows, 1_000_000)
    for name, each in (("transactions of 100", 100), ("one transaction", rows)):
        compare(f"capture: {name}", lambda: sluice(rows, each), "bare Debezium", lambda: bare(rows, each), goal=1 / 0.7)
    if wanted("capture: delay"):
        delay()
