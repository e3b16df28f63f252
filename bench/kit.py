"""What the benchmarks share: throw-away projects, generated orders, and the timing of a job beside its baseline."""
import csv
import functools
import io
import json
import os
import resource
import statistics
import subprocess
import sys
import textwrap
import time
from dataclasses import dataclass
from pathlib import Path

from servers import Database, free_port, scratch

HERE = Path(__file__).resolve().parent
SLUICE = os.path.abspath(os.environ.get("SLUICE", HERE.parent / "sluice"))
WAREHOUSES = ("postgresql", "mariadb", "duckdb")


@dataclass
class Settings:
    """What the command line asks for."""
    rows: int = 2_000_000
    rounds: int = 1
    seed: int = 1
    warehouses: tuple = ("postgresql",)
    only: str = ""


@dataclass
class Result:
    name: str
    seconds: float
    baseline: str
    baseline_seconds: float
    goal: float | None

    @property
    def ratio(self):
        return self.seconds / self.baseline_seconds


SETTINGS = Settings()
RESULTS = []


class Project:
    """A Sluice project in a scratch folder, on a new database."""

    def __init__(self, warehouse="postgresql"):
        self.folder = Path(scratch())
        self.warehouse = None if warehouse == "duckdb" else Database(warehouse)
        self.port = free_port()
        self.set(f"quarkus.http.port={self.port}\n")
        if self.warehouse:
            self.set(self.warehouse.properties("sluice.warehouse"))

    def set(self, properties):
        with (self.folder / "application.properties").open("a") as file:
            file.write(properties + "\n")

    def source(self, name, kind):
        database = Database(kind)
        self.set(database.properties(f"sluice.connections.{name}"))
        return database

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def table(self, name, yaml):
        self.write(f"routes/{name}.table.yaml", textwrap.dedent(yaml))

    def route(self, name, *steps, source=None):
        lines = ["- route:", f"    id: {name}", "    from:", f"      uri: {json.dumps(source or f'file:inbox/{name}')}",
                 "      steps:", *(f"        - to: {json.dumps('etl:' + step)}" for step in steps)]
        self.write(f"routes/{name}.camel.yaml", "\n".join(lines) + "\n")

    def command(self, *arguments):
        return [SLUICE, *map(str, arguments), "--project", str(self.folder)]

    def run(self, route, *arguments, **counts):
        """Run the route, and compare the named counts."""
        summary = json.loads(call(self.command("run", route, *arguments, "--format", "json")))
        same(f"counts of {route}", {name: summary[name] for name in counts}, counts)
        return summary

    def rows(self, query):
        return [*csv.reader(io.StringIO(call(self.command("sql", query, "--format", "csv"))))][1:]


def call(command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    same(f"exit code of {command[:3]} ({done.stderr.strip()[-600:]})", done.returncode, 0)
    return done.stdout


def same(what, got, wanted):
    if got != wanted:
        raise AssertionError(f"{what}: got {str(got)[:300]}, wanted {str(wanted)[:300]}")


@functools.cache
def orders(rows, seed=None):
    """The folder that make-orders wrote. It is kept under target/, as writing it takes longer than loading it."""
    seed = seed or SETTINGS.seed
    cache = Path(os.environ.get("SLUICE_BENCH_DATA", HERE.parent / "target/bench"))
    folder = cache / f"orders-{rows}-{seed}"
    if not (folder / "expected.json").exists():
        call([HERE / "make-orders", folder, str(rows), str(seed)])
    return folder


def wanted(name):
    return SETTINGS.only in name


def timed(work):
    """The seconds that the work takes, and the CPU seconds of the processes that it starts and waits for."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    work()
    seconds, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return seconds, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compare(name, job, baseline_name, baseline, goal=None):
    """Time a job beside its baseline, in interleaved rounds.

    Each of the two sets up its data, untimed, and returns the work to time. The goal is the greatest ratio wanted.
    """
    if not wanted(name):
        return
    rounds = [(timed(job()), timed(baseline())) for _ in range(SETTINGS.rounds)]
    ours, theirs = ([statistics.median(figures) for figures in zip(*side)] for side in zip(*rounds))
    record(name, ours[0], baseline_name, theirs[0], goal, f"(client CPU {ours[1]:.1f} s and {theirs[1]:.1f} s)")


def record(name, seconds, baseline_name, baseline_seconds, goal=None, remark=""):
    """For a benchmark that does its own timing."""
    RESULTS.append(Result(name, seconds, baseline_name, baseline_seconds, goal))
    print(line(RESULTS[-1]), remark, file=sys.stderr, flush=True)


def note(name, figure):
    """A figure that has no baseline, such as a delay."""
    print(f"{name:44} {figure}", flush=True)


def line(result):
    verdict = "" if result.goal is None else f"  goal {result.goal:.2f} {'met' if result.ratio <= result.goal else 'MISSED'}"
    return (f"{result.name:44} {result.seconds:7.2f} s  {result.ratio:5.2f}x {result.baseline}"
            f" ({result.baseline_seconds:.2f} s){verdict}")
