"""Real servers on loopback that take notifications."""

import email
import email.policy
import http.server
import threading
from contextlib import contextmanager

from aiosmtpd.controller import Controller

from tests.support.broker import free_port


@contextmanager
def web_server():
    """Gives its `HOST:PORT` and its posts, each as headers and body. Under /down it fails."""
    posts = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            posts.append((self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(503 if self.path.startswith("/down") else 200)
            self.end_headers()

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}", posts
        finally:
            server.shutdown()


@contextmanager
def mail_server():
    """Gives its port and its messages."""
    messages = []

    class Handler:
        async def handle_DATA(self, _server, _session, envelope):
            messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 OK"

    server = Controller(Handler(), hostname="127.0.0.1", port=free_port(), ready_timeout=60)
    server.start()
    try:
        yield server.port, messages
    finally:
        server.stop()
