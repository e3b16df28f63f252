"""A REST API's pages beside the same rows in a file, and events pushed over 64 connections (needs wrk)."""
import csv
import http.server
import itertools
import json
import re
import shutil
import threading
import time

from files import define
from kit import Project, call, compare, note, orders, same, wanted
from service import serving

PAGE = 1000
CONNECTIONS = 64
SECONDS = 15
EVENT = '{"user_id": 7, "action": "view", "page": "/products/42", "event_time": "2024-06-01T10:00:00Z"}'


def pages_of(rows):
    with (orders(rows) / "clean.csv").open(newline="") as file:
        records = csv.DictReader(file)
        return [json.dumps(page)[1:-1].encode() for page in iter(lambda: [*itertools.islice(records, PAGE)], [])]


def serve(pages):
    class Api(http.server.BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self):
            page = int(self.path.partition("page=")[2])
            body = b'{"data": [%s]}' % pages[page]
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            if page + 1 < len(pages):
                self.send_header("Link", f'</orders?page={page + 1}>; rel="next"')
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Api)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def rest(rows):
    pages = pages_of(rows)
    loaded = json.loads((orders(rows) / "expected.json").read_text())["read"]
    server = serve(pages)

    def from_api():
        p = Project()
        define(p)
        p.route("api", f"fetch?url=http://127.0.0.1:{server.server_port}/orders?page=0&records=/data",
                "validate:ods_order", "load:ods_order", source="direct:api")
        return lambda: p.run("api", loaded=loaded)

    def from_file():
        p = Project()
        define(p)
        file = p.write("orders.json", b"[%s]" % b",".join(pages))
        return lambda: p.run("move", "--file", file, loaded=loaded)

    compare("rest", from_api, "the same JSON in a file", from_file, 1.5)
    server.shutdown()


def push(p, url, events, seconds):
    """Every request has a key of its own. Gives the requests answered, their rate, and the p99 of their time."""
    body = EVENT if events == 1 else f"[{','.join([EVENT] * events)}]"
    script = p.write("push.lua", f"""
        local sent = 0
        function request()
          sent = sent + 1
          return wrk.format("POST", nil, {{["Idempotency-Key"] = "{time.time_ns()}-" .. sent}}, [==[{body}]==])
        end""")
    report = call(["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--timeout", "30s", "--latency", "-s", script, url])
    same("failed requests", re.findall("Non-2xx.*|Socket errors.*", report), [])
    answered, rate, p99 = (re.search(figure, report)[1] for figure in (r"(\d+) requests in", r"Requests/sec:\s*(\S+)", r"99%\s*(\S+)"))
    return int(answered), float(rate), p99


def pushed():
    p = Project()
    p.table("clicks", """
        fields:
          user_id:    {type: bigint}
          action:     {type: text, required: true}
          page:       {type: text}
          event_time: {type: timestamp}
        """)
    p.route("clicks", "read", "validate:clicks", "load:clicks", source="platform-http:/events")
    url = f"http://127.0.0.1:{p.port}/events"
    with serving(p):
        acknowledged = push(p, url, 1, SECONDS)[0]  # Warms the JVM up.
        for events in (1, 100):
            answered, rate, p99 = push(p, url, events, SECONDS)
            acknowledged += answered * events
            note(f"pushed, {events} a request, {CONNECTIONS} connections", f"{rate * events:,.0f} events/s, p99 {p99}")
    # wrk ends with requests in flight, which load too.
    unheard = int(p.warehouse.sql("select count(*) from clicks")) - acknowledged
    same(f"{unheard} events beyond those acknowledged were in flight", 0 <= unheard <= CONNECTIONS * 102, True)


def main(settings):
    if wanted("rest"):
        rest(settings.rows)
    if wanted("pushed") and shutil.which("wrk"):
        pushed()
    elif wanted("pushed"):
        note("pushed", "not measured: wrk is not installed")
