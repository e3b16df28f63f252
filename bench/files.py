"""The headline jobs: a CSV file of orders into PostgreSQL, as it is (move) and through every step (full)."""
import json

from kit import HERE, Project, call, compare, orders, same


def define(p):
    p.set("sluice.zone=Asia/Shanghai\n")
    p.table("ods_order", """
        fields:
          order_no:   {type: text}
          user_id:    {type: bigint}
          product_id: {type: bigint}
          qty:        {type: int}
          amount:     {type: "decimal(12,2)"}
          phone:      {type: text}
          status:     {type: text}
          order_time: {type: timestamp}
          updated_at: {type: timestamp}
          note:       {type: text}
        """)
    p.route("move", "read", "validate:ods_order", "load:ods_order")
    p.table("dwd_order", r"""
        key: [order_no]
        newColumns: ignore
        fields:
          order_no:   {type: text, required: true, minLength: 8, maxLength: 32}
          user_id:    {type: bigint}
          product_id: {type: bigint, required: true}
          qty:        {type: int, required: true, min: 1}
          amount:     {type: "decimal(12,2)", min: 0.01, onInvalid: clear}
          phone:      {type: text, clean: digits, pattern: '\d{11}', onInvalid: clear}
          status:     {type: text, map: {P: paid, S: shipped, C: cancelled}, in: [paid, shipped, cancelled]}
          order_time: {type: timestamp, required: true, max: now}
          updated_at: {type: timestamp}
          note:       {type: text}
        """)
    p.table("dm_daily_product", """
        summaryOf: dwd_order
        groupBy:
          stat_date: {day: order_time}
          product_id: product_id
        measures:
          orders: count(*)
          qty: sum(qty)
          amount: sum(amount)
          buyers: count(distinct user_id)
        """)
    p.route("full", "read", "checksum?field=sig&of=order_no,qty,amount", "validate:dwd_order",
            "dedup?key=order_no&latest=updated_at",
            "enrich:dim_product?on=product_id&take=category&missing=unknown",
            "enrich:dim_user?on=user_id&asOf=order_time&take=level&missing=unknown",
            "aggregate:dm_daily_product", "load:dwd_order?mode=upsert")


def prepared(job, data):
    project = Project()
    define(project)
    if job == "full":
        project.warehouse.sql((HERE / "sql/dimensions.sql").read_text(), cwd=data)
    project.warehouse.sql("checkpoint")
    return project


def by_sluice(job, data):
    project, expected = prepared(job, data), json.loads((data / "expected.json").read_text())
    if job == "move":
        return lambda: project.run(job, "--file", data / "clean.csv", loaded=expected["read"])
    counts = {name: expected[name] for name in ("read", "loaded", "rejected", "duplicates")}
    CHECKS.append(lambda: same("answers", [*map(int, project.warehouse.sql((HERE / "sql/answers.sql").read_text()).split("|"))],
                               [value for name, value in expected.items() if name not in ("read", "duplicates")]))
    return lambda: project.run(job, "--file", data / "orders.csv", **counts)


def by_hand(job, data):
    project = prepared(job, data)
    return lambda: call([*project.warehouse.client, "-f", HERE / f"sql/{job}-by-hand.sql"], cwd=data)


CHECKS = []


def main(settings):
    data = orders(settings.rows)
    for job, goal in (("move", 1.5), ("full", 0.5)):
        compare(job, lambda: by_sluice(job, data), "psql by hand", lambda: by_hand(job, data), goal)
    for check in CHECKS:
        check()
