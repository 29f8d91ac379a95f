"""The servers beyond the gateway. `conftest.py` runs this in their namespace."""

import socket
import ssl
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

STATUSES = {"/": 200, "/portal": 302, "/broken": 503}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(STATUSES[self.path])
        self.end_headers()
        self.wfile.write(b"pong")

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    address_family = socket.AF_INET6

    def server_bind(self):
        self.socket.bind(self.server_address)  # with no lookup of its own name


def greet(listener):
    while True:
        with listener.accept()[0] as client:
            client.sendall(b"SSH-2.0-far\r\n")


def listen(port):
    return socket.create_server(("::", port), family=socket.AF_INET6, dualstack_ipv6=True)


plain, secure = Server(("::", 80), Handler), Server(("::", 443), Handler)
context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain(sys.argv[1])
secure.socket = context.wrap_socket(secure.socket, server_side=True)
proxy = listen(81)  # which completes a handshake, and never says anything
threading.Thread(target=greet, args=[listen(22)]).start()
threading.Thread(target=secure.serve_forever).start()
print("ready", flush=True)
plain.serve_forever()
