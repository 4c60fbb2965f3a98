"""Reads and encodes manifest.json, the only file of a pack that is ever replaced. docs/pack.md specifies the format."""

import json
import re
import zlib
from pathlib import Path
from typing import Any

from lexsem.errors import PackError
from lexsem.io.pack_layout import MANIFEST_NAME, PART_DIRECTORY

FORMAT_NAME = "lexsem-pack"
FORMAT_VERSION = 1
# A count column stores this byte for a count of 255 or more, and the exact count in a separate array.
LARGE_COUNT_MARKER = 255
REPAIR_ADVICE = "build or copy the pack again"

_ARRAY_NAME = re.compile(r"[a-z_.]+")

Manifest = dict[str, Any]


class NewerFormatError(PackError):
    """The pack has a newer format version, which this lexsem can neither read nor safely replace."""


def read_manifest(pack_directory: Path, file_name: str = MANIFEST_NAME) -> Manifest:
    """Read a pack's manifest, or its backup copy if `file_name` names that. Raise `PackError` if it is invalid."""
    manifest = _load_manifest_json(pack_directory, file_name)
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT_NAME:
        raise PackError(f"{pack_directory} is not a pack: its {MANIFEST_NAME} belongs to another program")
    version = manifest.get("version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise NewerFormatError(
            f"{pack_directory} has pack format {version}, and this lexsem reads {FORMAT_VERSION}; upgrade lexsem"
        )
    if version != FORMAT_VERSION or not _is_well_formed(manifest) or not _has_valid_crc(manifest):
        raise PackError(f"{pack_directory / MANIFEST_NAME} is damaged; {REPAIR_ADVICE}")
    return manifest


def encode_manifest(language: str, part_records: dict[str, Any]) -> bytes:
    """Return the content of manifest.json for a pack with `part_records`, which are keyed by part name."""
    manifest = {"format": FORMAT_NAME, "version": FORMAT_VERSION, "language": language, "parts": part_records}
    manifest["crc"] = _compute_crc(manifest)
    return json.dumps(manifest, indent=1).encode() + b"\n"


def list_part_directories(pack_directory: Path) -> list[Path]:
    """Return the entries of `pack_directory` that are named like parts, whether or not the manifest lists them."""
    return [entry for entry in pack_directory.iterdir() if PART_DIRECTORY.fullmatch(entry.name)]


def _load_manifest_json(pack_directory: Path, file_name: str) -> Any:
    """Parse the JSON file `file_name`, and turn any failure into a `PackError` about the manifest."""
    path = pack_directory / file_name
    try:
        # A pipe or a device has size 0, and reading it could block.
        return json.loads(path.read_bytes() if path.stat().st_size else b"")
    except FileNotFoundError, NotADirectoryError:
        raise PackError(_explain_missing_manifest(pack_directory)) from None
    except OSError as error:
        raise PackError(f"cannot read {pack_directory / MANIFEST_NAME}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise PackError(f"{pack_directory / MANIFEST_NAME} is not valid JSON; {REPAIR_ADVICE}") from error


def _explain_missing_manifest(path: Path) -> str:
    """Return the error message, with the likely cause and its repair, for a `path` that contains no manifest."""
    if path.is_file():
        advice = "unzip it" if path.suffix == ".zip" else "specify the directory"
        return f"{path} is a file, but a pack is a directory; {advice}"
    if path.is_dir() and list_part_directories(path):
        return f"{path} is missing its {MANIFEST_NAME}; {REPAIR_ADVICE}"
    if nested_manifest := next(path.glob(f"*/{MANIFEST_NAME}"), None):
        return f"{path} is not a pack; did you mean {nested_manifest.parent}?"
    cause = f"is not a pack: it has no {MANIFEST_NAME}" if path.exists() else "does not exist"
    return f"{path} {cause}; make a pack with `lexsem build` or `lexsem import-ppdb`"


def _compute_crc(manifest: Manifest) -> int:
    return zlib.crc32(json.dumps([manifest["language"], manifest["parts"]], sort_keys=True).encode())


def _has_valid_crc(manifest: Manifest) -> bool:
    """Return whether the manifest's CRC, which is optional, is absent or correct."""
    return manifest.get("crc") in (None, _compute_crc(manifest))


def _is_well_formed(manifest: Manifest) -> bool:
    """Return whether `manifest` has all its fields, and no directory or array name that could escape the pack."""
    try:
        return isinstance(manifest["language"], str) and all(
            PART_DIRECTORY.fullmatch(record["folder"])
            and all(map(_ARRAY_NAME.fullmatch, record["checksums"].keys()))
            and all(isinstance(source["name"], str) for source in record["sources"])
            and all(isinstance(count, int) for count in record["counts"].values())
            and isinstance(record["settings"], dict)
            for record in manifest["parts"].values()
        )
    except KeyError, TypeError, AttributeError:
        return False
