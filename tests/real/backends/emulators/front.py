"""An HTTP server that stands before a test server, records each request, and can answer wrongly.

    def lose_replies_to_puts(request: Request, forward: Responder) -> Reply | None:
        reply = forward(request)
        return None if request.method == "PUT" else reply

    backend.front.hook = lose_replies_to_puts
"""

import contextlib
import http.client
import socket
import ssl
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

HOP_HEADERS = ("connection", "keep-alive", "transfer-encoding", "expect")


@dataclass
class Request:
    method: str
    target: str
    headers: dict[str, str] = field(default_factory=dict)  # The names are in lower case.
    body: bytes = b""

    @property
    def path(self) -> str:
        return unquote(self.target.partition("?")[0])

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.target).query, keep_blank_values=True))


@dataclass
class Reply:
    status: int
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)  # The names are as the server spelled them.


Responder = Callable[[Request], Reply]
Hook = Callable[[Request, Responder], Reply | None]  # None closes the connection with no reply.


def pass_on(request: Request, forward: Responder) -> Reply:
    return forward(request)


def send(port: int, request: Request) -> Reply:
    """Send a request to a port on loopback, with its headers as they are, so that a signature still holds."""
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        connection.request(request.method, request.target, request.body or None, request.headers)
        response = connection.getresponse()
        return Reply(response.status, response.read(), dict(response.getheaders()))


class Front(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, address: tuple[str, int], responder: Responder, tls: ssl.SSLContext | None = None) -> None:
        super().__init__(address, _Handler)
        self.responder = responder
        self.hook: Hook = pass_on
        self.requests: list[Request] = []
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)

    @contextlib.contextmanager
    def running(self) -> Iterator["Front"]:
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield self
        finally:
            self.shutdown()
            self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: Front
    protocol_version = "HTTP/1.1"

    def handle(self) -> None:
        # A client may go away at any time, and a server may be stopped during a long poll.
        with contextlib.suppress(OSError, http.client.HTTPException):
            self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            super().handle()

    def answer(self) -> None:
        headers = {name.lower(): value for name, value in self.headers.items() if name.lower() not in HOP_HEADERS}
        request = Request(self.command, self.path, headers, self.read_body())
        self.server.requests.append(request)
        reply = self.server.hook(request, self.server.responder)
        if reply is None:
            self.close_connection = True
        else:
            self.write_reply(reply)

    def read_body(self) -> bytes:
        if self.headers.get("transfer-encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("content-length", 0)))
        chunks = []
        while size := int(self.rfile.readline().split(b";")[0], 16):
            chunks.append(self.rfile.read(size))
            self.rfile.readline()
        while self.rfile.readline().strip():
            pass  # Trailers.
        return b"".join(chunks)

    def write_reply(self, reply: Reply) -> None:
        length = str(len(reply.body))
        self.send_response_only(reply.status)
        for name, value in reply.headers.items():
            if name.lower() == "content-length":
                length = value if self.command == "HEAD" else length
            elif name.lower() not in HOP_HEADERS:
                self.send_header(name, value)
        self.send_header("Content-Length", length)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(reply.body)

    do_GET = do_HEAD = do_PUT = do_POST = do_PATCH = do_DELETE = do_LOCK = do_UNLOCK = answer
