"""An access log, followed by etl:tail, beside the same rows from a CSV file."""
import random
from datetime import datetime, timedelta
from pathlib import Path

from kit import Project, compare
from servers import scratch

AGENTS = ("Mozilla/5.0 (X11; Linux x86_64; rv:126.0) Gecko/20100101 Firefox/126.0", "curl/8.5.0",
          "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148")
FIELDS = """
    fields: {client: text, user: text, time: timestamp, method: text, path: text, protocol: text, status: int,
             bytes: bigint, referrer: text, agent: text}
    """


def write_hits(rows, seed):
    folder, chance, start = Path(scratch()), random.Random(seed), datetime(2024, 6, 1)
    with (folder / "access.log").open("w") as log, (folder / "access.csv").open("w") as table:
        table.write("client,user,time,method,path,protocol,status,bytes,referrer,agent\n")
        for row in range(rows):
            if row % 20 == 0:
                time = start + timedelta(seconds=row // 20)
                logged, iso = f"{time:%d/%b/%Y:%H:%M:%S} +0000", f"{time.isoformat()}Z"
            number = chance.getrandbits(40)
            client, path = f"10.{number % 200}.{number % 251}.{number % 241}", f"/products/{number % 99991}?page={number % 7}"
            status, size, agent = (200, 200, 200, 304, 404)[number % 5], number % 90001, AGENTS[number % 3]
            referrer = f"https://shop.example.com/search?q={number % 997}"
            log.write(f'{client} - - [{logged}] "GET {path} HTTP/1.1" {status} {size} "{referrer}" "{agent}"\n')
            table.write(f"{client},,{iso},GET,{path},HTTP/1.1,{status},{size},{referrer},{agent}\n")
    return folder


def load(rows, read, *arguments, source=None):
    project = Project()
    project.table("hits", FIELDS)
    project.route("hits", read, "validate:hits", "load:hits", source=source)
    project.warehouse.sql("checkpoint")
    return lambda: project.run("hits", *arguments, read=rows, loaded=rows)


def main(settings):
    rows = settings.rows
    data = write_hits(rows, settings.seed)
    compare("logs", lambda: load(rows, "read?format=combined", source=f"etl:tail:{data}?include=*.log"),
            "a CSV file", lambda: load(rows, "read", "--file", data / "access.csv"), 1.5)
