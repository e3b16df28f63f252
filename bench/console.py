"""The console's requests and the log's commands, with 100,000 runs and 1,000,000 rejects stored."""
import json
import shlex
import statistics
import subprocess
import time
import urllib.request

from kit import Project, call, note, same, timed, wanted

RUNS, REJECTS, ROUTES, NIGHTS = 100_000, 1_000_000, 10, 1000
HEADER = "order_no,user_id,product_id,qty,amount,status,order_time"
DIGIT = "(" + " union all ".join(f"select {digit} as d" for digit in range(10)) + ")"
REQUESTS = f"""overview days days?route=r1 runs runs?route=r1&before=50000 runs?status=blocked runs/50000
    workflows/nightly/runs workflow-runs/{RUNS + 500} lineage rejects rejects/orders rejects/orders?run=500
    rejects/orders?rule=rare rejects/orders?search=n-4242-x rejects/orders/reasons
    rejects/orders/reasons?search=n-4242-x rejects/orders?search=n-4242-x&after=4241&before=4243
    rejects/orders/export?run=500""".split()
COMMANDS = ["sql 'select 1'", "runs", "runs --route r1", "runs 50000", "bad list orders", "bad list orders --run 500"]


def numbers(count):
    """The rows n = 2 to count, in SQL that every warehouse speaks. Run 1 and reject 1 are real."""
    places = range(len(str(count - 1)))
    total = " + ".join(f"d{place}.d * {10 ** place}" for place in places)
    return f"(select 1 + {total} as n from {', '.join(f'{DIGIT} d{place}' for place in places)}) s where n between 2 and {count}"


def fill(p, warehouse):
    def ago(minutes):
        return f"now() - interval ({minutes}) minute" if warehouse != "postgresql" else f"now() - ({minutes}) * interval '1 minute'"

    p.table("orders", "newColumns: ignore\nfields: {order_no: {type: text}, qty: {type: int, min: 1}}")
    for route in range(ROUTES):
        p.route(f"r{route}", "read", "validate:orders", "load:orders", source=f"direct:r{route}")
    p.write("routes/nightly.workflow.yaml", "steps: {r0: {}, r1: {after: [r0]}}")
    p.run("r0", "--file", p.write("first.csv", f"{HEADER}\nN-0,1,1,1,1,paid,\nN-1,1,1,0,1,paid,\n"), rejected=1)
    start = ago(f"5 * ({RUNS} - n)")
    for statement in (
        f"""insert into etl_run select n, concat('r', n % {ROUTES - 1}), concat('orders-', n, '.csv'),
            case when n % 997 = 0 then 'failed' else 'ok' end, current_date, {start}, {start}, 1000, 990, 10, 0, 0, null
            from {numbers(RUNS)} order by n""",
        f"insert into etl_step select n, number, target, step, 1000, 990, 10, 0, 0, 5 from etl_step, {numbers(RUNS)}",
        f"insert into etl_error select n, number, kind, target, step, field, rule, 10, message from etl_error, {numbers(RUNS)}",
        f"""insert into etl_workflow_run (id, workflow, business_date, status, cause, dated, parameters, started_at, finished_at)
            select {RUNS} + n, 'nightly', current_date, 'ok', 'schedule', false, '', now(), now() from {numbers(NIGHTS)}""",
        f"""insert into orders_bad (id, run_id, source, position, step, field, rule, message, record, rejected_at,
                                    origin, delivery, value_kinds)
            select n, ceil(n / {REJECTS // RUNS}.0), 'orders.csv', concat('line ', n), 'validate', concat('f', n % 7),
            case when n = 5 then 'rare' else 'min' end, 'qty: 0 is below the minimum 1',
            concat('{{"order_no":"N-', n, '-X","user_id":"1042","product_id":"77","qty":"0","amount":"12.50",',
                   '"status":"paid","order_time":"2024-06-01 10:00:00"}}'), now(), origin, delivery, value_kinds
            from orders_bad, {numbers(REJECTS)} order by n""",
    ):
        call(p.command("sql", statement))
    if warehouse == "postgresql":
        p.warehouse.sql("vacuum analyze")  # As autovacuum would have, over the year.


def fetch(p, path):
    with urllib.request.urlopen(f"http://127.0.0.1:{p.port}/console/api/{path}") as answer:
        return answer.read()


def await_console(p):
    for _ in range(1200):
        try:
            return json.loads(fetch(p, "rejects"))
        except OSError:
            time.sleep(0.1)
    raise AssertionError("the service did not start")


def median_millis(work, rounds):
    return f"{1000 * statistics.median(timed(work)[0] for _ in range(rounds)):7,.0f} ms"


def measure(warehouse, rounds):
    p = Project(warehouse)
    fill(p, warehouse)
    for command in COMMANDS:
        note(f"{warehouse}: sluice {command}", median_millis(lambda: call(p.command(*shlex.split(command))), rounds))
    with subprocess.Popen(p.command("serve"), stderr=subprocess.DEVNULL) as service:
        try:
            same("open rejects", await_console(p)[0]["open"], REJECTS)
            same("rejects found", [row["id"] for row in json.loads(fetch(p, "rejects/orders?search=n-4242-x"))], [4242])
            for path in REQUESTS:
                note(f"{warehouse}: {path}", median_millis(lambda: fetch(p, path), max(3, rounds)))
        finally:
            service.terminate()


def main(settings):
    for warehouse in settings.warehouses:
        if wanted(f"console {warehouse}"):
            measure(warehouse, settings.rounds)
