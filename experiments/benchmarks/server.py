"""Benchmarks of `lexsem serve` on loopback, with a single client and with 32 concurrent clients."""

import asyncio
import itertools
import json
import math
import random
import re
import statistics
import subprocess
import time
import urllib.parse
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import lexsem
from experiments.benchmarks.timing import LEXSEM_EXECUTABLE, Measurement, Row, format_speedup
from experiments.datasets.substitution import load_requests

_CLIENT_COUNT = 32
_SINGLE_ROUTE_SECONDS = 5
_MIXED_LOAD_SECONDS = 60
_MIXED_LOAD_INTERVAL_COUNT = 3
_MIXED_REQUESTS_PER_ROUTE = 10_000
_QUERY_WORD_COUNT = 20_000  # ten times the size of the server's response cache
_DIRECT_CALL_COUNT = 1000


class _Server(NamedTuple):
    port: int
    process_id: int

    def read_memory_megabytes(self, field_name: str) -> int:
        """Return a field of /proc/PID/status: "VmRSS" is the current resident size, and "VmHWM" its peak."""
        status = Path(f"/proc/{self.process_id}/status").read_text()
        return int(re.search(rf"{field_name}:\s*(\d+)", status)[1]) // 1024


class _Workload(NamedTuple):
    """The load for one route: `items` as arguments of the equivalent API call, and as HTTP `requests`."""

    call_api: Callable[[Any], object]
    items: list
    requests: list[bytes]


def encode_request(route: str, body: object = None) -> bytes:
    """Return an HTTP request for /api/`route`: a POST of `body` as JSON, or a GET if `body` is None."""
    content = b"" if body is None else json.dumps(body).encode()
    method = "POST" if content else "GET"
    head = (
        f"{method} /api/{route} HTTP/1.1\r\n"
        "Host: localhost\r\n"
        "Content-Type: application/json\r\n"
        f"Content-Length: {len(content)}\r\n\r\n"
    )
    return head.encode() + content


def encode_substitutes_request(target: tuple[str, tuple[int, int]]) -> bytes:
    sentence, span = target
    return encode_request("substitutes", {"sentence": sentence, "target": span})


@contextmanager
def _start_server(*options: str) -> Iterator[_Server]:
    """Run `lexsem serve` with `options` on a free port, for the duration of the context."""
    command = [LEXSEM_EXECUTABLE, "serve", "--port", "0", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            port = int(re.search(r":(\d+)/", process.stderr.readline())[1])
            yield _Server(port, process.pid)
        finally:
            process.terminate()


async def _measure_latencies(
    port: int, requests: Iterator[bytes], duration_seconds: float = math.inf, client_count: int = _CLIENT_COUNT
) -> list[float]:
    """Send `requests` until they or `duration_seconds` run out, and return the latency of each in seconds.

    Each client sends its next request as soon as it has a response. Any status other than 200 aborts the run.
    """
    latencies = []
    deadline = time.perf_counter() + duration_seconds

    async def run_client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        while (start_time := time.perf_counter()) < deadline:
            request = next(requests, None)
            if request is None:
                break
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
            assert head.startswith(b"HTTP/1.1 200"), body
            latencies.append(time.perf_counter() - start_time)
        writer.close()

    await asyncio.gather(*(run_client() for _ in range(client_count)))
    return latencies


def measure_sequential_requests(
    server_options: Sequence[str], warm_up_requests: list[bytes], timed_requests: list[bytes]
) -> Measurement:
    """Return the total latency of `timed_requests` from one client to a new server, and the server's peak memory."""
    with _start_server(*server_options) as server:
        requests = iter(warm_up_requests + timed_requests)
        latencies = asyncio.run(_measure_latencies(server.port, requests, client_count=1))
        return Measurement(sum(latencies[len(warm_up_requests) :]), server.read_memory_megabytes("VmHWM"))


def _measure_concurrent_requests(server: _Server, requests: list[bytes], duration_seconds: float) -> Measurement:
    """Return the median latency while all clients cycle through `requests`, and the server's memory afterwards."""
    latencies = asyncio.run(_measure_latencies(server.port, itertools.cycle(requests), duration_seconds))
    return Measurement(statistics.median(latencies), server.read_memory_megabytes("VmRSS"))


def _estimate_direct_latency(workload: _Workload) -> Measurement:
    """Return the latency if the clients called the API directly, in turns: the mean call time times their number."""
    items = workload.items[:_DIRECT_CALL_COUNT]
    start_time = time.perf_counter()
    for item in items:
        workload.call_api(item)
    return Measurement(_CLIENT_COUNT * (time.perf_counter() - start_time) / len(items))


def _create_workloads(lexicon: lexsem.Lexicon, rng: random.Random) -> dict[str, _Workload]:
    """Return the workload of each benchmarked route, by the route's name."""
    words = rng.sample(lexicon.vectors.words[:_QUERY_WORD_COUNT], _QUERY_WORD_COUNT)
    word_queries = {"paraphrases": lexicon.paraphrases, "senses": lexicon.senses, "explain": lexicon.explain}
    workloads = {}
    for route, call_api in word_queries.items():
        requests = [encode_request(f"{route}?word={urllib.parse.quote(word)}") for word in words]
        workloads[route] = _Workload(call_api, words, requests)

    def find_substitute_senses(target: tuple[str, tuple[int, int]]) -> list[str | None]:
        # `sense` is computed on access, and the server's response includes it.
        return [substitute.sense for substitute in lexicon.substitutes(*target)]

    targets = [(sentence, span) for _, (sentence, span, *_) in load_requests("coinco", "dev")]
    workloads["substitutes"] = _Workload(
        find_substitute_senses, targets, list(map(encode_substitutes_request, targets))
    )
    return workloads


def measure_server_load() -> Iterator[Row]:
    """Yield the median latency under load of each route, and then of all routes mixed.

    A route's baseline is the slower of two lower bounds: calling the API directly, and a route that does no work.
    """
    lexicon = lexsem.load()
    rng = random.Random(0)
    workloads = _create_workloads(lexicon, rng)
    with _start_server() as server:
        empty_route_seconds = _measure_concurrent_requests(
            server, [encode_request("about")], _SINGLE_ROUTE_SECONDS
        ).seconds
        lexicon.substitutes(*workloads["substitutes"].items[0])  # loads the tagger before anything is timed
        for route, workload in workloads.items():
            baseline_name = "callers taking turns at the API"
            baseline = _estimate_direct_latency(workload)
            if baseline.seconds <= empty_route_seconds:
                baseline_name = "an empty route"
                baseline = Measurement(empty_route_seconds)
            latency = _measure_concurrent_requests(server, workload.requests, _SINGLE_ROUTE_SECONDS)
            yield [
                f"`/api/{route}`",
                latency,
                baseline_name,
                baseline,
                format_speedup(baseline.seconds, latency.seconds),
            ]
        yield from _measure_mixed_load(server, workloads, rng)


def _measure_mixed_load(server: _Server, workloads: dict[str, _Workload], rng: random.Random) -> Iterator[Row]:
    """Yield a row for each interval of a long run over all routes, to show whether latency or memory grows."""
    requests = []
    for workload in workloads.values():
        requests += rng.choices(workload.requests, k=_MIXED_REQUESTS_PER_ROUTE)
    interval_seconds = _MIXED_LOAD_SECONDS // _MIXED_LOAD_INTERVAL_COUNT
    for interval_number in range(1, _MIXED_LOAD_INTERVAL_COUNT + 1):
        shuffled_requests = rng.sample(requests, len(requests))
        latency = _measure_concurrent_requests(server, shuffled_requests, interval_seconds)
        yield [f"all four, up to second {interval_number * interval_seconds}", latency]
