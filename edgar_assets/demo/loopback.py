"""A small HTTP server on a free loopback port, which answers each request with a function."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlsplit


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    query: Mapping[str, str]
    headers: Message
    body: bytes


@dataclass(frozen=True)
class Reply:
    body: bytes = b""
    status: int = 200
    content_type: str = "text/plain"
    headers: Mapping[str, str] = field(default_factory=dict)


Responder = Callable[[Request], Reply]


def from_files(files: Mapping[str, bytes]) -> Responder:
    """Serves bodies by path, and says "no such file" in the two ways that the SEC does."""

    def respond(request: Request) -> Reply:
        if (body := files.get(request.path)) is not None:
            return Reply(body, content_type="application/json" if request.path.endswith(".json") else "text/plain")
        status, code = (403, "AccessDenied") if request.path.startswith("/Archives/") else (404, "NoSuchKey")
        return Reply(f"<Error><Code>{code}</Code></Error>".encode(), status, "application/xml")

    return respond


@contextmanager
def listening(respond: Responder) -> Iterator[str]:
    """Yields the server's base address. Each connection has its own thread."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def handle(self) -> None:
            with suppress(ConnectionError):  # a client may hang up at any time
                super().handle()

        def answer(self) -> None:
            address = urlsplit(self.path)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            reply = respond(Request(self.command, address.path, dict(parse_qsl(address.query)), self.headers, body))
            self.send_response(reply.status)
            headers = {"Content-Type": reply.content_type, "Content-Length": str(len(reply.body)), **reply.headers}
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.body)
            self.close_connection |= int(headers["Content-Length"]) != len(reply.body)

        do_GET = do_POST = do_PUT = answer  # noqa: N815

        def log_message(self, format: str, *args: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
