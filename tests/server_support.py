"""Real servers and a real PostgreSQL, on loopback."""

import json
import os
import shutil
import signal
import socket
import subprocess
import time
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode
from uuid import uuid4

import psutil
import psycopg

from support import BIN, CHECKOUT

OWNER = "the-first-owners-token"
NO_PRINT = {"language": "python", "pattern": "print($$$)", "bad": "print(1)", "good": "log(1)"}


class Server:
    owner = OWNER  # the token that a request has, unless it is given another

    def __init__(self, database, port=0, token=OWNER, flags=()):
        self.database = database
        self.process = subprocess.Popen(
            [BIN / "narness", "serve", "--port", str(port), "--database", database, *flags],
            env=os.environ | {"NARNESS_OWNER_TOKEN": token},
            stdout=subprocess.PIPE,
            text=True,
        )

    def wait(self):
        self.said = ""
        while "Serving on" not in self.said:
            line = self.process.stdout.readline()
            assert line, "the server did not start"
            self.said += line
        self.url = self.said.split()[-1]
        self.port = int(self.url.rpartition(":")[2])
        return self

    def kill(self):
        with self.process:
            self.process.kill()

    def request(self, method, path, body=None, token=..., form=None, headers=None):
        """The status, and the answer."""
        token = self.owner if token is ... else token
        kind = "application/json" if form is None else "application/x-www-form-urlencoded"
        sent = {
            "Content-Type": kind,
            **({"Authorization": f"Bearer {token}"} if token else {}),
            **(headers or {}),
        }
        connection = HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            connection.request(method, path, json.dumps(body) if form is None else urlencode(form), sent)
            response = connection.getresponse()
            text = response.read().decode()
        finally:
            connection.close()
        return response.status, json.loads(text) if "json" in response.getheader("content-type", "") else text

    def ask(self, method, path, body=None, **options):
        status, answer = self.request(method, path, body, **options)
        assert status < 300, answer
        return answer

    def invite(self, member, role="member"):
        return self.ask("POST", "/tokens", {"member": member, "role": role})["token"]

    def propose(self, id, text, token=..., repository="shop", **fields):
        sent = {"key": uuid4().hex, "repository": repository, "rule": {"id": id, "text": text, **fields}}
        return self.ask("POST", "/proposals", sent, token=token)["id"]

    def adopt(self, *args, **fields):
        return self.ask(
            "POST", f"/proposals/{self.propose(*args, **fields)}/approve", {"expected_version": 1}
        )


class Postgres:
    def __init__(self, folder):
        self.folder = folder
        self.bin = (
            Path(shutil.which("postgres", path=f"{CHECKOUT}/.tools/bin:{os.environ['PATH']}"))
            .resolve()
            .parent
        )
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        # It refuses to run as root. In a user namespace it still reaches a checkout in root's home.
        self.prefix, self.user = [], None
        if os.geteuid() == 0:
            self.prefix = ["unshare", "--map-user=65534", "--map-group=65534"]
            if subprocess.run([*self.prefix, "true"], capture_output=True).returncode:
                self.prefix, self.user = [], "nobody"
                shutil.chown(folder, self.user)
        self._start(
            "initdb", "--username=test", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"
        ).wait()
        self.start()

    def start(self):
        self.process = self._start("postgres", "-p", self.port, "-h", "127.0.0.1", "-k", "")
        for _ in range(300):
            try:
                return psycopg.connect(self.url("postgres")).close()
            except psycopg.OperationalError:
                assert self.process.poll() is None, (self.folder / "log").read_text()
                time.sleep(0.1)
        raise TimeoutError("PostgreSQL did not start")

    def url(self, name):
        return f"postgresql://test@127.0.0.1:{self.port}/{name}"

    def new_database(self):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {(name := f'd{uuid4().hex}')}")
        return self.url(name)

    def crash(self):
        leader = psutil.Process(self.process.pid)
        leader.suspend()
        for each in (family := [*leader.children(), leader]):
            each.kill()
        self.process.wait()
        psutil.wait_procs(family, timeout=5)

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        self.process.wait()

    def _start(self, program, *args):
        with open(self.folder / "log", "a") as log:
            command = [*self.prefix, self.bin / program, "-D", self.folder / "data", *map(str, args)]
            return subprocess.Popen(command, user=self.user, cwd=self.folder, stdout=log, stderr=log)
