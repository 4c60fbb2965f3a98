"""Saves and loads trained weights with their metadata, as one safetensors file, which contains no code."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import safetensors.torch
from torch import Tensor

from lexsem.errors import InputError, UsageError
from lexsem.io import StrPath
from lexsem.io.discovery import find_sources
from lexsem.io.outputs import check_output_path, replace_atomically

_FORMAT_VERSION = 1


def check_weights_output(path: StrPath | None) -> None:
    """Raise an error unless `path` is None or a valid output path that ends in .safetensors.

    Call this before training, so that a bad path wastes no work. The suffix stops a typo from overwriting a corpus.
    """
    if path is not None:
        check_output_path(path)
        if Path(path).suffix != ".safetensors":
            raise UsageError(f"cannot write {path}: end the name in .safetensors")


def save_weights(path: StrPath, kind: str, tensors: Mapping[str, Tensor], metadata: Mapping[str, Any]) -> None:
    """Write `tensors` and JSON `metadata` atomically. `kind` names the type of object, and is checked on loading."""
    check_weights_output(path)
    header = json.dumps({"kind": kind, "version": _FORMAT_VERSION, "facts": metadata})
    cpu_tensors = {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}
    content = safetensors.torch.save(cpu_tensors, {"lexsem": header})
    with replace_atomically(path) as temporary_path:
        temporary_path.write_bytes(content)


@contextmanager
def open_weights(path: StrPath, kind: str) -> Iterator[tuple[dict[str, Tensor], dict[str, Any]]]:
    """Yield the tensors and metadata that `save_weights` wrote for an object of `kind`.

    An error in the block, such as a missing key or a wrong shape, also becomes an `InputError` that names the file.
    """
    find_sources(path)  # checks that the file exists, and registers it as an input
    try:
        with safetensors.safe_open(path, "pt") as file:
            header = json.loads(file.metadata()["lexsem"])
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if header["version"] > _FORMAT_VERSION:
            raise InputError(path, "a newer version of lexsem wrote this file; upgrade to read it")
        if header["kind"] != kind:
            raise InputError(path, f"it holds {header['kind']}, not {kind}")
        yield tensors, header["facts"]
    except (safetensors.SafetensorError, OSError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise InputError(path, f"this is not {kind} that lexsem saved, or it is damaged") from error
