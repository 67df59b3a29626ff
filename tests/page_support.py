"""A TLS proxy on loopback, and a visitor who uses the review page's links and forms without a browser."""

import ssl
import subprocess
import threading
from html.parser import HTMLParser
from http.client import HTTPConnection
from http.cookiejar import CookieJar
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle
from urllib import request
from urllib.error import HTTPError
from urllib.parse import urlencode, urljoin


class Proxy:
    """Gives each request to the next server, under that server's own name, as nginx does by default."""

    def __init__(self, folder, servers):
        self.certificate, key = folder / "certificate.pem", folder / "key.pem"
        making = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=proxy"
        named = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", self.certificate]
        subprocess.run([*making.split(), *named], check=True, capture_output=True)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.certificate, key)
        self.trust = ssl.create_default_context(cafile=self.certificate)
        self._listener = listener = ThreadingHTTPServer(("127.0.0.1", 0), _Forwarding)
        listener.socket = context.wrap_socket(
            listener.socket, server_side=True, do_handshake_on_connect=False
        )
        listener.ports = cycle(each.port for each in servers)
        listener.handle_error = lambda *_: None  # a browser hangs up on connections that it did not need
        self.url = f"https://127.0.0.1:{listener.server_port}"
        threading.Thread(target=listener.serve_forever, daemon=True).start()

    def stop(self):
        self._listener.shutdown()
        self._listener.server_close()


class _Forwarding(BaseHTTPRequestHandler):
    def forward(self):
        headers = {name: value for name, value in self.headers.items() if name != "Host"}
        headers |= {"X-Forwarded-Proto": "https", "X-Forwarded-Host": self.headers["Host"]}
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        connection = HTTPConnection("127.0.0.1", next(self.server.ports), timeout=60)
        connection.request(self.command, self.path, body, headers)
        response = connection.getresponse()
        self.send_response_only(response.status)
        for header in response.getheaders():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(response.read())
        connection.close()

    do_GET = do_POST = do_PUT = forward

    def log_message(self, *_):
        pass


class Visitor:
    def __init__(self, proxy, token):
        self.url, self.cookies = proxy.url, CookieJar()
        self._opener = request.build_opener(
            request.ProxyHandler({}),
            request.HTTPSHandler(context=proxy.trust),
            request.HTTPCookieProcessor(self.cookies),
        )
        assert self.open("/").submit("/sign-in", token=token).status == 200

    def open(self, path, form=None):
        headers = {"Accept": "text/html", "Origin": self.url}
        data = None if form is None else urlencode(form).encode()
        try:
            response = self._opener.open(request.Request(urljoin(self.url, path), data, headers))
        except HTTPError as error:
            response = error
        with response:
            assert response.headers.get_content_type() == "text/html"
            return Tab(self, response.status, response.url.removeprefix(self.url), response.read().decode())


class Tab(HTMLParser):
    """A page as it was loaded. It can be used again later, as an old tab can."""

    def __init__(self, visitor, status, url, html):
        super().__init__()
        self.visitor, self.status, self.url, self.html = visitor, status, url, html
        self.forms, self.links, self._parts, self._href = [], {}, [], None
        self.feed(html.partition("<body>")[2])
        self.text = " ".join("".join(self._parts).split())

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        self._parts.append(" " * (tag in ("td", "dt", "dd")))
        self._href = given.get("href")
        if tag == "form":
            self.forms.append((given["action"], {}))
        if tag == "input" and (given.get("type") == "hidden" or "checked" in given):
            self.forms[-1][1][given["name"]] = given.get("value", "on")

    def handle_data(self, data):
        self._parts.append(data)
        if self._href:
            self.links[data.strip()], self._href = self._href, None

    def follow(self, link):
        return self.visitor.open(self.links[link])

    def submit(self, path, **fields):
        """A field that is None is a tick taken away."""
        action, own = next(form for form in self.forms if form[0].partition("?")[0] == path)
        return self.visitor.open(
            action, {name: each for name, each in (own | fields).items() if each is not None}
        )
