"""Loads the pack that is built from all the bitext, and the model-labelled ratings of its example sentences."""

from pathlib import Path

import lexsem
from experiments.support.common import find_data_files
from experiments.support.paths import CACHE_DIRECTORY
from lexsem.builders.example_ranker import Rating, read_ratings
from lexsem.io.discovery import find_sources

FULL_PACK_PATH = CACHE_DIRECTORY / "full"


def load_full_pack() -> lexsem.Lexicon:
    """Load the pack of all the bitext, building it on first use.

    It uses the starter pack's vectors, so that every build is identical.
    """
    if not (FULL_PACK_PATH / "manifest.json").exists():
        lexsem.build(find_data_files("bitext/*"), FULL_PACK_PATH, progress=True)
    return lexsem.load(FULL_PACK_PATH)


def load_example_labels(name: str) -> list[Rating]:
    """Return the model-labelled ratings of the sample `name`, which is "fitting", "random" or "top"."""
    (source,) = find_sources(Path(__file__).with_name(f"model_labelled_examples_{name}.tsv"))
    return list(read_ratings(source, lexsem.Report()))
