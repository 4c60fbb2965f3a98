"""The model manifest: what each artifact was fitted on, and whether that has changed since."""

import functools
import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from experiments.support.common import find_data_files
from experiments.support.paths import LABEL_DIRECTORY, RESOURCE_DIRECTORY
from experiments.training.steps import STEP_BY_OUTPUT, Step
from lexsem.io.outputs import compute_checksum, open_atomic
from lexsem.models.bundled import MANIFEST_NAME
from lexsem.pack.manifest import read_manifest

MODEL_DIRECTORY = RESOURCE_DIRECTORY / "models"
PART_PREFIX = "starter/"


def load_records() -> dict[str, dict[str, Any]]:
    """Return the record of each artifact."""
    return json.loads((MODEL_DIRECTORY / MANIFEST_NAME).read_bytes())


def record_artifact(name: str, description: dict[str, Any]) -> None:
    """Record that the artifact `name`, as it is on disk, was fitted on the current inputs of its step."""
    step = STEP_BY_OUTPUT[name]
    records = load_records()
    records[name] = {"command": f"python -m {step.module}", "sha256": hash_artifact(name)}
    records[name] |= description | hash_inputs(step)
    with open_atomic(MODEL_DIRECTORY / MANIFEST_NAME) as stream:
        stream.write(json.dumps(records, indent=1) + "\n")


def find_changes(step: Step, check_data: bool = True) -> list[str]:
    """Return the inputs and outputs of `step` that differ from the manifest. The step is stale if there are any.

    Without `check_data`, the files under $LEXSEM_DATA are not read.
    """
    records = load_records()
    current_inputs = hash_inputs(step, check_data)
    changes = set()
    for output in step.outputs:
        record = records.get(output)
        if record is None or record["sha256"] != hash_artifact(output):
            changes.add(output)
            continue
        for kind, hashes in current_inputs.items():
            changes.update(name for name, _ in hashes.items() ^ record[kind].items())
    return sorted(changes)


def hash_inputs(step: Step, include_data: bool = True) -> dict[str, dict[str, str | None]]:
    """Return the current hash of each input of `step`, by kind of input."""
    hashes = {
        "fitted_on": {name: hash_artifact(name) for name in step.upstream},
        "labels": {name: compute_checksum(LABEL_DIRECTORY / name) for name in step.labels},
    }
    if include_data:
        hashes["data"] = {pattern: _hash_data(pattern) for pattern in step.data}
    return hashes


def hash_artifact(name: str) -> str | None:
    """Hash a model's weights or a starter part's arrays. Return None if the artifact does not exist.

    Feature names are left out, so that renaming one does not make the downstream models stale.
    """
    if name.startswith(PART_PREFIX):
        part = read_manifest(RESOURCE_DIRECTORY / "starter")["parts"].get(name.removeprefix(PART_PREFIX))
        return None if part is None else _hash_chunks([json.dumps(part["checksums"]).encode()])
    path = MODEL_DIRECTORY / f"{name}.npz"
    if not path.exists():
        return None
    with np.load(path) as arrays:
        return _hash_chunks(arrays[key].tobytes() for key in sorted(arrays) if key != "names")


@functools.cache
def _hash_data(pattern: str) -> str:
    files = filter(Path.is_file, find_data_files(pattern))
    return _hash_chunks(compute_checksum(file).encode() for file in files)


def _hash_chunks(chunks: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(chunks)).hexdigest()
