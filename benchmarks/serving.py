"""`edgar-assets serve` on a free loopback port, and a client for it."""

import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple

from benchmarks.measure import BIN, environment


class Server(NamedTuple):
    port: int
    pid: int

    def connect(self) -> HTTPConnection:
        return HTTPConnection("127.0.0.1", self.port)


def get(connection: HTTPConnection, path: str) -> int:
    """Read the whole reply, and return its status."""
    connection.request("GET", path)
    reply = connection.getresponse()
    reply.read()
    return reply.status


@contextmanager
def serving(home: Path) -> Iterator[Server]:
    command = [BIN / "edgar-assets", "serve", "--port=0"]
    with subprocess.Popen(command, env=environment(home), stdout=subprocess.PIPE, text=True) as process:
        try:
            address = re.search(r"127\.0\.0\.1:(\d+)", process.stdout.readline() if process.stdout else "")
            if not address:
                raise RuntimeError("`edgar-assets serve` did not start.")
            yield Server(int(address[1]), process.pid)
        finally:
            process.terminate()
