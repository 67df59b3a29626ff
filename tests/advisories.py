"""Invented advisories, as local databases and as a service on loopback."""

import gzip
import json
import ssl
import subprocess
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def record(name, ecosystem, package, summary, spans, aliases=(), **specific):
    """An OSV record. Each span is the first affected version, and the one with the fix or None."""
    events = [
        {kind: version}
        for span in spans
        for kind, version in zip(("introduced", "fixed"), span, strict=True)
        if version
    ]
    affected = {
        "package": {"ecosystem": ecosystem, "name": package},
        "ranges": [{"type": "ECOSYSTEM" if ecosystem == "PyPI" else "SEMVER", "events": events}],
        "database_specific": specific,
    }
    dated = {"id": name, "modified": "2020-01-01T00:00:00Z"}
    return {**dated, "summary": summary, "aliases": list(aliases), "affected": [affected]}


OFFLINE = 'offline = true\nosv-database = "~/osv"\nrustsec-database = "~/rustsec"\n'
LEAKS = [("0", "1.2.0"), ("2.0.0", "2.10.0")]
RECORDS = [
    record("GHSA-aaaa-bbbb-cccc", "PyPI", "leaky-pipe", "Leaks secrets", LEAKS, ["PYSEC-2020-1"]),
    record("PYSEC-2020-1", "PyPI", "leaky-pipe", "Leaks secrets", LEAKS, ["GHSA-aaaa-bbbb-cccc"]),
    record("PYSEC-2020-2", "PyPI", "doomed", "Runs its input", [("0", None)]),
    record("PYSEC-2020-3", "PyPI", "early", "Crashes", [("0", "2.0a2"), ("2.0b1", "2.0rc1")]),
    record("RUSTSEC-2020-0001", "crates.io", "leaky", "Leaks memory", [("0.0.0-0", "1.2.0")]),
    record(
        "RUSTSEC-2020-0002", "crates.io", "dusty", "Old", [("0.0.0-0", None)], informational="unmaintained"
    ),
    record("GHSA-dddd-eeee-ffff", "npm", "@acme/leaky", "Leaks tokens", LEAKS),
    record("GO-2020-0001", "Go", "example.com/leaky", "Leaks files", LEAKS),
    record("GO-2020-0002", "Go", "example.com/doomed", "Runs its input", [("0", None)]),
]
NPM_ADVISORY = {
    "id": 1,
    "url": "https://example.com/advisories/GHSA-dddd-eeee-ffff",
    "title": "Leaks tokens",
    "severity": "high",
    "vulnerable_versions": ">=2.0.0 <2.10.0",
}
RUSTSEC = """```toml
[advisory]
id = "{id}"
package = "{package}"
date = "2020-01-01"
{kind}

[versions]
patched = {patched}
```

# {summary}

Details.
"""


def configured(settings=OFFLINE, **tools):
    chosen = "".join(f'tools.{language} = "{name}"\n' for language, name in tools.items())
    return {"narness.toml": f"[checkpoints.audit]\n{chosen}{settings}"}


def serve(isolated, tmp_path, monkeypatch):
    """A fixture. Every request that a tool makes ends here."""
    osv_database(tmp_path / "home/osv")
    rustsec_database(tmp_path / "home/rustsec")
    with Service() as server:
        for name, value in {
            "https_proxy": server.url,
            "http_proxy": server.url,
            "no_proxy": "127.0.0.1",
        }.items():
            monkeypatch.setenv(name, value)
            monkeypatch.setenv(name.upper(), value)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def osv_database(folder, records=RECORDS):
    for ecosystem in ("PyPI", "crates.io", "npm", "Go"):
        archive = folder / "osv-scanner" / ecosystem / "all.zip"
        archive.parent.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(archive, "w") as members:
            for entry in records:
                if entry["affected"][0]["package"]["ecosystem"] == ecosystem:
                    members.writestr(f"{entry['id']}.json", json.dumps(entry))


def rustsec_database(folder):
    for entry in RECORDS:
        if entry["id"].startswith("RUSTSEC"):
            (affected,) = entry["affected"]
            package, kind = affected["package"]["name"], affected["database_specific"].get("informational")
            patched = [f">= {event['fixed']}" for event in affected["ranges"][0]["events"][1:]]
            fields = {
                "package": package,
                "kind": f'informational = "{kind}"' if kind else "",
                "patched": patched,
            }
            file = folder / "crates" / package / f"{entry['id']}.md"
            file.parent.mkdir(parents=True)
            file.write_text(RUSTSEC.format(**entry, **fields))


class Service(ThreadingHTTPServer):
    """OSV's API and npm's. As a proxy it forwards nothing: it refuses a tunnel, or answers inside it."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.affected = {("leaky-pipe", "2.9.0"): RECORDS[:2]}
        self.status = 200
        self.tls = None
        self.requests = []

    def answer_tunnels(self, folder):
        """Returns the certificate that a client has to trust."""
        key, certificate = folder / "key.pem", folder / "certificate.pem"
        request = (
            "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=mock -addext subjectAltName=DNS:api.osv.dev"
        )
        subprocess.run(
            [*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True
        )
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(certificate, key)
        return certificate

    def lookup(self, query):
        return {"vulns": self.affected.get((query["package"]["name"], query["version"]), [])}


class Handler(BaseHTTPRequestHandler):
    def do_CONNECT(self):
        if not self.server.tls:
            return self.answer({}, 502)
        self.send_response(200)
        self.end_headers()
        with self.server.tls.wrap_socket(self.connection, server_side=True) as tunnel:
            return Handler(tunnel, self.client_address, self.server)

    def do_GET(self):
        if self.path.startswith("/@acme"):
            versions = {version: {"version": version} for version in ("2.9.0", "2.10.0")}
            return self.answer({"name": "@acme/leaky", "versions": versions})
        return self.answer(next(entry for entry in RECORDS if self.path.endswith(entry["id"])))

    def do_POST(self):
        sent = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path.startswith("/-/npm/"):
            asked = json.loads(gzip.decompress(sent))
            return self.answer({name: [NPM_ADVISORY] for name in asked if name == "@acme/leaky"})
        body = json.loads(sent)
        lookup = self.server.lookup
        return self.answer(
            {"results": list(map(lookup, body["queries"]))} if "queries" in body else lookup(body)
        )

    def answer(self, body, status=None):
        self.send_response(status or self.server.status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        self.server.requests.append(self.requestline)
