"""Measures every feature through each of its interfaces, at two input sizes, and compares it with its peer."""

import functools
import json
import pickle
from collections.abc import Collection, Iterator
from typing import Any

from experiments.benchmarks import inputs, peers
from experiments.benchmarks.features import FEATURES, Feature
from experiments.benchmarks.server import measure_sequential_requests
from experiments.benchmarks.timing import (
    Measurement,
    ProgramMeasurement,
    Row,
    format_duration,
    format_speedup,
    measure_lexsem,
    measure_program,
)
from experiments.support.paths import CACHE_DIRECTORY

HEADER = ["feature", "size", "API", "command", "HTTP", "peer", "its work", "its process", "ratio: work", "process"]
_NAME_COLUMNS = (HEADER.index("feature"), HEADER.index("peer"))
_STORED_ROWS_PATH = CACHE_DIRECTORY / "features.json"
_LARGE_INPUT_FACTOR = 10
_WARM_UP_ITEM_COUNT = 2
_COMMAND_REPEAT_COUNT = 3
_MAX_SECONDS_TO_REPEAT = 3


def measure_features(selected_names: Collection[str]) -> Iterator[Row]:
    """Yield two rows for each feature. A feature that is not selected gets its stored rows from an earlier run."""
    rows_by_name = json.loads(_STORED_ROWS_PATH.read_text()) if _STORED_ROWS_PATH.exists() else {}
    starter_vectors = inputs.load_starter().vectors
    peers.prepare_data(starter_vectors.words)
    inputs.write_plain_vectors(len(starter_vectors))  # for gensim's `most_similar`
    for name, feature in FEATURES.items():
        if name in selected_names:
            small_row = measure_feature(name, feature, feature.size)
            large_row = measure_feature(name, feature, feature.size * _LARGE_INPUT_FACTOR)
            rows_by_name[name] = [
                [str(cell) for cell in small_row],
                ["" if column in _NAME_COLUMNS else str(cell) for column, cell in enumerate(large_row)],
            ]
            _STORED_ROWS_PATH.write_text(json.dumps(rows_by_name))
        yield from rows_by_name.get(name, [])


def measure_feature(name: str, feature: Feature, size: int) -> Row:
    """Return the row of `feature` for an input of `size`.

    A list of items is timed after a warm-up on two other items, which loads the models. No item is queried twice.
    """
    timed_input = feature.make_input(size)
    is_item_list = isinstance(timed_input, list)
    all_inputs = [feature.make_input(_WARM_UP_ITEM_COUNT), timed_input] if is_item_list else [timed_input]
    api_seconds, api_process = measure_program(
        f"import lexsem; {feature.setup_source}", feature.api_source, *all_inputs
    )
    command_process = _measure_feature_command(feature, timed_input, api_process.seconds) if feature.command else None
    http_measurement = _measure_feature_route(feature, *all_inputs) if feature.encode_request else None
    row = [
        name,
        f"{size:,} {feature.unit}",
        Measurement(api_seconds, api_process.megabytes),
        command_process or "",
        http_measurement or "",
    ]
    if feature.peer is None:
        return row
    peer_seconds, peer_process = _measure_peer(feature.peer, pickle.dumps(all_inputs))
    lexsem_process = command_process or api_process
    return [
        *row,
        feature.peer.name,
        format_duration(peer_seconds),
        peer_process,
        format_speedup(peer_seconds, api_seconds),
        format_speedup(peer_process.seconds, lexsem_process.seconds),
    ]


def _measure_feature_command(feature: Feature, timed_input: Any, estimated_seconds: float) -> Measurement:
    """Measure the feature's command. A fast command is repeated, to reduce the noise."""
    stdin = b""
    if isinstance(timed_input, list):
        stdin = "".join(f"{_format_input_line(item)}\n" for item in timed_input).encode()
    repeat_count = 1 if estimated_seconds > _MAX_SECONDS_TO_REPEAT else _COMMAND_REPEAT_COUNT
    return measure_lexsem(*feature.format_arguments(timed_input), stdin=stdin, repeat_count=repeat_count)


def _format_input_line(item: Any) -> str:
    """Return `item` as the commands read it: with tabs between its fields, and a span as START:END."""
    if isinstance(item, str):
        return item
    return "\t".join(field if isinstance(field, str) else "{}:{}".format(*field) for field in item)


def _measure_feature_route(feature: Feature, warm_up_items: list, timed_items: list) -> Measurement:
    warm_up_requests = [feature.encode_request(item) for item in warm_up_items]
    timed_requests = [feature.encode_request(item) for item in timed_items]
    return measure_sequential_requests(feature.server_options, warm_up_requests, timed_requests)


@functools.cache
def _measure_peer(peer: peers.Peer, pickled_inputs: bytes) -> ProgramMeasurement:
    """Measure `peer` once for all features that share it. The inputs are pickled so that they can be a cache key."""
    return peer.measure_process(*pickle.loads(pickled_inputs))
