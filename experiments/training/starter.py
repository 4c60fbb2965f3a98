"""`make starter`: build the starter pack from all the bitext and text, and WordNet's antonym links."""

from collections.abc import Iterable
from pathlib import Path

import lexsem
from experiments.datasets import wordnet
from experiments.labels import pairs as labels
from experiments.support.common import find_data_files
from experiments.support.paths import RESOURCE_DIRECTORY
from experiments.training.saving import record_starter_parts


def build_starter_pack(out: Path, antonyms: Iterable[wordnet.Link], **vector_options: object) -> lexsem.Report:
    """Build a pack from all the bitext. By default it trains its own vectors, with the test pairs held out."""
    options = vector_options or {"text": find_data_files("text/*"), "hold_out": labels.load_reserved_pairs()}
    bitext = find_data_files("bitext/*")
    return lexsem.build(bitext, out, antonyms=sorted(antonyms), sentences=False, cache=False, progress=True, **options)


def main() -> None:
    print(build_starter_pack(RESOURCE_DIRECTORY / "starter", wordnet.load_antonyms("indirect")))
    record_starter_parts("paraphrases", "translations", "antonyms", "vectors")


if __name__ == "__main__":
    main()
