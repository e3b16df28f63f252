"""The headline jobs on ten times the rows, and on 1,000, all in a heap of 256 MB."""
import hashlib
import json
import os
from unittest import mock

from files import prepared
from kit import compare, note, orders, timed

TIMES = 10
FILES = {"move": "clean.csv", "full": "orders.csv"}


def tenfold(data, name):
    """Each line ten times, under other order numbers. A signature that was right is made right again."""
    path = data / f"tenfold-{name}"
    if not path.exists():
        header, *lines = (data / name).read_bytes().splitlines()
        parts = [split(line) if header.endswith(b"sig") else (line, None) for line in lines]
        with path.with_suffix(".part").open("wb") as out:
            out.write(header + b"\n")
            for prefix in (b"SO%d" % copy for copy in range(TIMES)):
                out.writelines(line.replace(b"SO0", prefix, 1) + (b"\n" if signed is None else b"%s\n" % md5(signed.replace(b"SO0", prefix, 1)))
                               for line, signed in parts)
        path.with_suffix(".part").rename(path)
    return path


def md5(text):
    return hashlib.md5(text).hexdigest().encode()


def split(line):
    """The line up to its signature, and what that signs; or the whole line, if the signature is wrong."""
    number, _, _, qty, rest = line.split(b",", 4)
    signed = b"|".join([number, qty, rest[1:rest.index(b'"', 1)] if rest.startswith(b'"') else rest.partition(b",")[0]])
    return (line[:-32], signed) if line.endswith(md5(signed)) else (line, None)


def run(job, data, file, times=1):
    project, expected = prepared(job, data), json.loads((data / "expected.json").read_text())
    return lambda: project.run(job, "--file", file, loaded=times * expected["loaded" if job == "full" else "read"])


def main(settings):
    data, few = orders(settings.rows), orders(1000)
    with mock.patch.dict(os.environ, SLUICE_JAVA_OPTS="-Xmx256m"):
        for job, name in FILES.items():
            note(f"{job}, 1,000 rows", f"{timed(run(job, few, few / name))[0]:.2f} s (goal: under 2 s)")
            compare(f"{job}, ten times the rows", lambda: run(job, data, tenfold(data, name), TIMES),
                    "the rows once", lambda: run(job, data, data / name), 12)
