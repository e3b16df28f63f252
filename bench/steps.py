"""Each step alone, beside the route that only validates and loads the same dirty orders."""
from files import prepared
from kit import compare, orders

STEPS = {
    "checksum": ["checksum?field=sig&of=order_no,qty,amount", "validate:plain_order"],
    "dedup": ["validate:plain_order", "dedup?key=order_no&latest=updated_at"],
    "enrich": ["validate:plain_order", "enrich:dim_product?on=product_id&take=category"],
    "enrich asOf": ["validate:plain_order", "enrich:dim_user?on=user_id&asOf=order_time&take=level"],
    "aggregate": ["validate:plain_order", "aggregate:dm_plain"],
    "each": ["validate:plain_order", "each?uri=direct:pass"],
    "SQL rules": ["validate:ruled_order"],
}
RULES = """
derived: {total: {type: "decimal(14,2)", sql: qty * amount}}
rules: {updated_in_time: "updated_at >= order_time"}
"""


def run(data, rows, steps):
    project = prepared("full", data)
    routes = project.folder / "routes"
    fields = (routes / "dwd_order.table.yaml").read_text().replace("key: [order_no]", "")
    project.table("plain_order", fields)
    project.table("ruled_order", fields + RULES)
    if "aggregate:dm_plain" in steps:
        project.table("dm_plain", (routes / "dm_daily_product.table.yaml").read_text().replace("dwd_order", "plain_order"))
    project.write("routes/pass.camel.yaml", "- from: {uri: 'direct:pass', steps: [{setHeader: {name: seen, constant: 1}}]}\n")
    project.route("step", "read", *steps, "load:plain_order")
    return lambda: project.run("step", "--file", data / "orders.csv", read=rows)


def main(settings):
    data = orders(settings.rows)
    for name, steps in STEPS.items():
        compare(f"step {name}", lambda: run(data, settings.rows, steps),
                "no step", lambda: run(data, settings.rows, ["validate:plain_order"]))
