"""A stand-in for GROBID on loopback, which replays TEI and faults.

with ReplayServer(BUSY, DROP, tei("A title", "An abstract.", {"Introduction": "Text."})) as grobid:
    read_paper(path, Settings(grobid_url=grobid.url))
"""

import email
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from xml.sax.saxutils import escape

BUSY = (503, b"")
NOTHING = (204, b"")
DROP = "drop the connection"
HANG = "never answer"


def failure(code):
    return 500, f"[{code}] The conversion failed".encode()


def tei(title="", abstract="", sections=None, source="", profile="", body="", back=""):
    """TEI as GROBID writes it. `sections` maps headings to text; the arguments after it are XML."""
    divs = "".join(
        f"<div><head>{escape(heading)}</head><p>{escape(text)}</p></div>"
        for heading, text in (sections or {}).items()
    )
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader xml:lang="en">
<fileDesc><titleStmt><title>{escape(title)}</title></titleStmt>
<sourceDesc><biblStruct>{source}</biblStruct></sourceDesc></fileDesc>
<profileDesc>{profile}<abstract><div><p>{escape(abstract)}</p></div></abstract></profileDesc>
</teiHeader><text><body>{divs}{body}</body><back>{back}</back></text></TEI>""".encode()


class ReplayServer(ThreadingHTTPServer):
    """Gives its `replies` in turn, and the last one for ever. Its `requests` are the forms that it was sent.

    A reply is TEI, a (status, body) pair, DROP, HANG, or a function from the PDF's bytes to one of these.
    """

    def __init__(self, *replies, port=0):
        super().__init__(("127.0.0.1", port), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies, self.requests = list(replies), []
        self.alive, self.closing = True, Event()

    def __enter__(self):
        Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(*((200, b"true") if self.server.alive and self.path == "/api/isalive" else BUSY))

    def do_POST(self):
        content = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path != "/api/processFulltextDocument":
            self.answer(404, b"Not found")
            return
        form = {"Accept": [self.headers["Accept"].encode()]}
        head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
        for part in email.message_from_bytes(head + content).get_payload():
            name = part.get_param("name", header="Content-Disposition")
            form.setdefault(name, []).append(part.get_payload(decode=True))
        self.server.requests.append(form)
        replies = self.server.replies
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        reply = reply(form["input"][0]) if callable(reply) else reply
        if reply is HANG:
            self.server.closing.wait()
        elif reply is not DROP:
            self.answer(*(reply if isinstance(reply, tuple) else (200, reply)))

    def answer(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/xml" if status == 200 else "text/plain")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
