"""The service: the time until it is ready, its memory at idle, and the headline jobs as dropped files."""
import contextlib
import re
import shutil
import subprocess
import time
import urllib.request
from pathlib import Path

from files import by_sluice, prepared
from kit import note, orders, record, timed, wanted


def until(condition):
    deadline = time.monotonic() + 900
    while not condition():
        assert time.monotonic() < deadline, "the service did not get there"
        time.sleep(0.01)


def is_ready(project):
    try:
        return urllib.request.urlopen(f"http://127.0.0.1:{project.port}/q/health/ready").close() is None
    except OSError:
        return False


@contextlib.contextmanager
def serving(project):
    with subprocess.Popen(project.command("serve"), stderr=subprocess.DEVNULL) as process:
        try:
            until(lambda: is_ready(project))
            yield process
        finally:
            process.terminate()


def start_and_idle():
    project = prepared("move", None)
    project.rows("select 1")
    start = time.perf_counter()
    with serving(project) as process:
        note("service ready after", f"{time.perf_counter() - start:.2f} s")
        time.sleep(10)
        kilobytes = int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1])
        note("service resident at idle", f"{kilobytes // 1024} MB")


def dropped(job, data):
    """From the file's arrival to its move to .done, which includes the wait to see that it is whole."""
    project = prepared(job, data)
    file, inbox = shutil.copy(data / ("clean.csv" if job == "move" else "orders.csv"), project.folder), project.folder / "inbox" / job
    inbox.mkdir(parents=True)
    with serving(project):
        shutil.move(file, inbox)
        return timed(lambda: until(lambda: any(inbox.glob(".done/**/*.csv"))))[0]


def main(settings):
    if wanted("service ready"):
        start_and_idle()
    for job in ("move", "full"):
        if wanted(f"{job} by service"):
            data = orders(settings.rows)
            record(f"{job} by service", dropped(job, data), "by command", timed(by_sluice(job, data))[0])
