"""Chooses the format in which vectors are saved, and validates the output path."""

from pathlib import Path

from lexsem.errors import UsageError
from lexsem.io import STANDARD_STREAM, StrPath
from lexsem.io.arguments import check_choice
lazy from lexsem.io.outputs import check_output_path

FORMATS = ("word2vec", "binary", "glove", "fasttext", "pack")
_COMPRESSION_SUFFIXES = (".gz", ".xz", ".bz2", ".zip")
_UNSUPPORTED_SUFFIXES = (".npy", ".npz", ".kv", ".model", ".pkl", ".pt", ".csv", ".json")
_FORMAT_BY_SUFFIX = {".bin": "binary", ".glove": "glove", ".pack": "pack", ".lexsem": "pack", "": "pack"}


def check_vectors_output(path: StrPath, format: str | None) -> None:
    """Raise now if `Vectors.save` is certain to reject the file `path`. A pack is checked when it is written."""
    if resolve_output_format(path, format) != "pack":
        check_output_path(path)


def resolve_output_format(path: StrPath, format: str | None) -> str:
    """Return `format` after validating it or, if it is None, the format that `path` implies."""
    output_path = Path(path)
    if format is None:
        return _infer_format(output_path)
    if format == "pack" and output_path.name == STANDARD_STREAM.name:
        raise UsageError("a pack is a directory, and cannot be written to standard output")
    return check_choice(format, FORMATS, "format")


def _infer_format(path: Path) -> str:
    """Return the format for the suffix of `path`, ignoring a compression suffix. The default is word2vec text."""
    suffix = path.suffix.lower()
    if suffix in _UNSUPPORTED_SUFFIXES:
        raise UsageError(f"lexsem does not write {path.suffix} files; use the suffix .vec, .bin or .glove")
    if path.is_dir():
        return "pack"
    is_compressed = suffix in _COMPRESSION_SUFFIXES
    if is_compressed:
        suffix = Path(path.stem).suffix.lower()
    format = _FORMAT_BY_SUFFIX.get(suffix, "word2vec")
    if format == "pack" and (is_compressed or path.exists() or path.name == STANDARD_STREAM.name):
        return "word2vec"  # this path cannot become a directory
    return format
