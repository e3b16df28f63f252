"""A topic of orders in JSON into PostgreSQL, beside a tuned route of stock Camel."""
import atexit
import csv
import json
import subprocess
from pathlib import Path

import files
from kit import HERE, Project, call, compare, orders, same, wanted
from servers import Database, free_port, scratch

TOPIC = "orders"
NUMBERS = {"user_id": int, "product_id": int, "qty": int, "amount": float}
TABLE = """create table ods_order (order_no text, user_id bigint, product_id bigint, qty int, amount decimal(12,2),
           phone text, status text, order_time timestamptz, updated_at timestamptz, note text)"""
TOTALS = "select count(*), sum(qty), sum(amount), max(order_time) from ods_order"


def java_command(folder):
    """Compiles the baseline, and gives the command that runs it, or the broker, on the project's test libraries."""
    call([HERE.parent / "mvnw", "-B", "-q", "dependency:build-classpath", f"-Dmdep.outputFile={folder}/jars"],
         cwd=HERE.parent)
    path = f"{folder}:{(folder / 'jars').read_text()}"
    call(["javac", "-proc:none", "-cp", path, "-d", folder, HERE / "StockKafkaRoute.java", HERE / "FillTopic.java"])
    return ["java", "-XX:+UseSerialGC", "-Djava.util.logging.manager=org.jboss.logmanager.LogManager", "-cp", path]


def start_broker(java, folder):
    address, controller = (f"127.0.0.1:{free_port()}" for _ in range(2))
    settings = folder / "server.properties"
    settings.write_text(f"""
        process.roles=broker,controller
        node.id=1
        controller.quorum.voters=1@{controller}
        controller.listener.names=CONTROLLER
        listeners=PLAINTEXT://{address},CONTROLLER://{controller}
        log.dirs={folder}/log
        offsets.topic.replication.factor=1
        offsets.topic.num.partitions=1
        group.initial.rebalance.delay.ms=0
        """)
    call([*java, "kafka.tools.StorageTool", "format", "-t", "sluiceBenchCluster000A", "-c", settings])
    broker = subprocess.Popen([*java, "kafka.Kafka", settings], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    atexit.register(lambda: (broker.kill(), broker.wait()))
    return address


def write_messages(source, target):
    with source.open(newline="") as rows, target.open("w") as lines:
        for row in csv.DictReader(rows):
            row = {name: NUMBERS.get(name, str)(value) if value else None for name, value in row.items()}
            print(json.dumps(row, separators=(",", ":")), file=lines)


def main(settings):
    name = "kafka"
    if not wanted(name):
        return
    data, folder, warehouses = orders(settings.rows), Path(scratch()), []
    count = json.loads((data / "expected.json").read_text())["read"]
    java = java_command(folder)
    brokers = start_broker(java, folder)
    write_messages(data / "clean.csv", folder / "messages")
    call([*java, "FillTopic", brokers, TOPIC, folder / "messages"])

    def by_sluice():
        project = Project()
        files.define(project)
        project.route("stream", "read", "validate:ods_order", "load:ods_order", source=f"kafka:{TOPIC}?brokers={brokers}")
        project.warehouse.sql("checkpoint")
        warehouses.append(project.warehouse)
        return lambda: project.run("stream", loaded=count)

    def by_camel():
        warehouse = Database("postgresql")
        warehouse.sql(TABLE + "; checkpoint")
        warehouses.append(warehouse)
        command = [java[0], "-Duser.timezone=Asia/Shanghai", *java[1:], "StockKafkaRoute"]
        return lambda: call([*command, brokers, TOPIC, warehouse.url, str(count)], timeout=900)

    compare(name, by_sluice, "stock Camel", by_camel, 0.5)
    for warehouse in warehouses[1:]:
        same("totals", warehouse.sql(TOTALS), warehouses[0].sql(TOTALS))
