"""The server on loopback: `/compress` on 20 KB, and 50 clients that sync 1,000 rules at once.

usage: python benchmarks/server.py [--database URL]     (an empty database; the default is a temporary SQLite)
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path

from extras import WORDS, log
from race.clone import NARNESS
from race.timing import figure

TOKEN = "a-token-for-this-benchmark"
CLIENTS, RULES = 50, 1000


def call(connection: HTTPConnection, method: str, path: str, body: object = None) -> dict:
    headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
    connection.request(method, path, json.dumps(body).encode(), headers)
    response = connection.getresponse()
    answer = json.loads(response.read())
    assert response.status < 300, answer
    return answer


def compress(connection: HTTPConnection) -> None:
    tests = "".join(f"tests/test_cart.py::test_{word} PASSED{' ' * 30}[ 50%]\n" for word in WORDS[:280])
    calls = {
        "/health": ("GET", "/health", None),
        "/compress, pytest's filter": (
            "POST",
            "/compress",
            {"command": "pytest -v", "output": tests[:20_000]},
        ),
        "/compress, no filter": ("POST", "/compress", {"command": "./import", "output": log(280)[:20_000]}),
    }
    times: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(300):
        for name, request in calls.items():
            started = time.perf_counter()
            call(connection, *request)
            times[name].append(1000 * (time.perf_counter() - started))
    for name, own in times.items():
        figure(f"{name}: median ms", statistics.median(own), None if name == "/health" else 5)


def sync(connection: HTTPConnection, url: str, folder: Path) -> None:
    for number in range(RULES):
        rule = {"id": f"r{number}", "text": f"Keep {WORDS[number]} apart from {WORDS[-number]} in t{number}"}
        call(connection, "POST", "/proposals", {"key": str(number), "rule": rule})
        call(connection, "POST", f"/proposals/r{number}/approve", {"expected_version": 1})

    def client(number: int) -> bool:
        (home := folder / str(number)).mkdir()
        env = {**os.environ, "NARNESS_TOKEN": TOKEN, "XDG_STATE_HOME": str(home), "XDG_CACHE_HOME": str(home)}
        done = subprocess.run(
            [NARNESS, "rules", "link", url], cwd=home, env=env, capture_output=True, text=True
        )
        return done.returncode == 0 and done.stdout.startswith(f"{RULES:,} team rules")

    started = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        figure(f"errors among {CLIENTS} clients", CLIENTS - sum(pool.map(client, range(CLIENTS))), 0)
    figure("seconds for all their first syncs", time.perf_counter() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--database")
    parser.add_argument("--no-sync", action="store_true")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        command = [NARNESS, "serve", "--port", "0", "--database", args.database or f"sqlite:///{folder}/db"]
        env = {**os.environ, "NARNESS_OWNER_TOKEN": TOKEN}
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as server:
            try:
                url = server.stdout.readline().split()[-1]
                compress(connection := HTTPConnection(url.removeprefix("http://")))
                if not args.no_sync:
                    sync(connection, url, Path(folder))
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
