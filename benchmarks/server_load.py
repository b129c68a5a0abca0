"""Start `slu serve` on loopback, load it, and print the results as JSON.

Each request is a sentence of DATA with its own number added, so that no two are alike: a reply
that reaches the wrong request is noticed, and a cache that grows with new words would show.
Exits with 1 if any request fails or gets another's reply.
"""

import argparse
import asyncio
import json
import os
import re
import secrets
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import Any

import numpy as np
import orjson

from slu_allennlp.formats import read

HOST = "127.0.0.1"
REPLY_SECONDS = 60
MEMORY_READINGS = 10  # Evenly spaced, and one more at the end.
_CONTENT_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)
_RESIDENT = re.compile(rb"^process_resident_memory_bytes (\S+)", re.MULTILINE)


@contextmanager
def running_server(model: str, token: str) -> Iterator[int]:
    """Yields its port."""
    command = [sys.executable, "-m", "slu_allennlp.cli", "serve", model, "--port", "0"]
    environment = os.environ | {"SLU_TOKEN": token}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            assert server.stdout
            if not (announcement := server.stdout.readline()):
                raise SystemExit("the server did not start")
            yield int(announcement.rpartition(":")[2])
        finally:
            server.terminate()


class Connection:
    """Just enough HTTP for this server: a full client would cost more than the server does."""

    def __init__(self, port: int, token: str) -> None:
        self._port = port
        self._headers = f"Host: {HOST}\r\nAuthorization: Bearer {token}"
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def call(self, route: str, body: bytes = b"") -> bytes | None:
        """The body of a 200 reply; `None` for any failure."""
        head = f"{route} HTTP/1.1\r\n{self._headers}\r\nContent-Length: {len(body)}\r\n\r\n"
        try:
            async with asyncio.timeout(REPLY_SECONDS):
                self._streams = self._streams or await asyncio.open_connection(HOST, self._port)
                reader, writer = self._streams
                writer.write(head.encode() + body)
                reply_head = await reader.readuntil(b"\r\n\r\n")
                reply = await reader.readexactly(int(_CONTENT_LENGTH.findall(reply_head)[0]))
        except OSError, EOFError:
            self.close()
            return None
        return reply if reply_head.startswith(b"HTTP/1.1 200") else None

    def close(self) -> None:
        if self._streams:
            self._streams[1].close()
        self._streams = None

    async def resident_megabytes(self) -> float | None:
        """The server reports it on Linux only."""
        found = _RESIDENT.search(await self.call("GET /metrics") or b"")
        return round(float(found[1]) / 1e6, 1) if found else None


async def drive(
    connections: list[Connection], sentences: list[str], requests: int
) -> dict[str, Any]:
    numbers = iter(range(requests))
    seconds: list[float] = []
    results: dict[str, Any] = {"failed": 0, "crossed": 0, "resident_mb": []}

    async def keep_busy(connection: Connection) -> None:
        for number in numbers:
            if number % max(requests // MEMORY_READINGS, 1) == 0:
                results["resident_mb"].append(await connection.resident_megabytes())
            text = f"{sentences[number % len(sentences)]} {number}"
            sent = perf_counter()
            body = await connection.call("POST /model/parse", orjson.dumps({"text": text}))
            seconds.append(perf_counter() - sent)
            if body is None:
                results["failed"] += 1
            elif not belongs(orjson.loads(body), text, number):
                results["crossed"] += 1

    started = perf_counter()
    await asyncio.gather(*map(keep_busy, connections))
    elapsed = perf_counter() - started
    results["resident_mb"].append(await connections[0].resident_megabytes())
    for connection in connections:
        connection.close()
    percentiles = {"median": 50, "p99": 99, "max": 100}
    latency = {name: round(1e3 * np.percentile(seconds, p), 2) for name, p in percentiles.items()}
    rate = round((requests - results["failed"]) / elapsed)
    return {"requests_per_second": rate, "latency_ms": latency} | results


def belongs(reply: dict[str, Any], text: str, number: int) -> bool:
    return reply["text"] == text and reply["tokens"][-1] == str(number)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", metavar="MODEL", help="an export or an archive")
    parser.add_argument("data", metavar="DATA", help="sentences, in any format that slu reads")
    parser.add_argument("--requests", type=int, default=100_000)
    parser.add_argument("--connections", type=int, default=64)
    args = parser.parse_args()
    if min(args.requests, args.connections) < 1:
        parser.error("--requests and --connections must be 1 or more")
    sentences = [utterance.text for utterance in read(args.data)]
    token = secrets.token_hex()
    with running_server(args.model, token) as port:
        connections = [Connection(port, token) for _ in range(args.connections)]
        results = asyncio.run(drive(connections, sentences, args.requests))
    print(json.dumps({"requests": args.requests, "connections": args.connections} | results))
    return int(bool(results["failed"] or results["crossed"]))


if __name__ == "__main__":
    sys.exit(main())
