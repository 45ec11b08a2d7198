"""Stands in front of the real Elasticsearch, to inject faults or to add TLS."""

import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from urllib3 import make_headers

from keyshelf.local.urls import parse_url


@contextmanager
def proxy(target_url, intercept, tls=None):
    """Yields its port. `intercept(request, body)` gives a (status, body), or None to pass it on."""
    target = parse_url(target_url, "target", {"http": 80})
    login = make_headers(basic_auth=f"{target.user}:{target.password}")

    class Handler(BaseHTTPRequestHandler):
        def relay(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            status, reply = intercept(self, body) or self.pass_on(body)
            self.send_response(status)
            self.send_header("X-Elastic-Product", "Elasticsearch")
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(reply)

        def pass_on(self, body):
            headers = {name.lower(): value for name, value in self.headers.items()} | login
            with closing(HTTPConnection(target.place)) as upstream:
                upstream.request(self.command, self.path, body, headers)
                reply = upstream.getresponse()
                return reply.status, reply.read()

        do_GET = do_POST = do_PUT = do_DELETE = do_HEAD = relay

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_port
        server.shutdown()
