"""Loads the gold scales and indirect answers, and the model-labelled sets on which design choices are made."""

import itertools

from experiments.support.common import find_data_files
from experiments.support.paths import LABEL_DIRECTORY
from lexsem.evaluation.intensity import Exchange, compute_pair_signs, read_exchanges, read_scales

_SCALE_DIRECTORIES = {"de Melo": "demelo", "Crowd": "crowd", "Wilkinson": "wilkinson"}


def load_gold_scales() -> dict[str, list[list[list[str]]]]:
    """Return the scales of each gold set, by the set's name."""
    return {
        name: read_scales(find_data_files(f"intensity/scales/{directory}/*"))
        for name, directory in _SCALE_DIRECTORIES.items()
    }


def load_exchanges(split: str) -> list[Exchange]:
    """Return IDQA's rows that are labelled yes or no. The "test" split is the 123 on adjectives; "dev" is the rest."""
    splits: dict[str, list[Exchange]] = {"dev": [], "test": []}
    for exchange in read_exchanges(find_data_files("intensity/idqa.csv")[0]):
        if exchange.gold != "uncertain":
            splits["test" if exchange.kind.startswith("adjectives") else "dev"].append(exchange)
    return splits[split]


def load_model_labelled_pairs() -> dict[tuple[str, str], int]:
    """Return the pairs of the model-labelled scales as `compute_pair_signs` does, except those of a gold scale."""
    gold_scales = itertools.chain.from_iterable(load_gold_scales().values())
    gold_pairs = {pair for scale in gold_scales for pair in compute_pair_signs(scale)}
    signs = {}
    for line in _read_label_lines("scales"):
        signs |= compute_pair_signs([group.split(" = ") for group in line.split(" < ")])
    return {pair: sign for pair, sign in signs.items() if pair not in gold_pairs}


def load_model_labelled_answers() -> list[tuple[str, str, str]]:
    """Return triples of the question's adjective, the answer's and the label, except for pairs of the test split."""
    test_pairs = {(exchange.asked.lower(), exchange.answered.lower()) for exchange in load_exchanges("test")}
    triples = []
    for line in _read_label_lines("answers"):
        asked, yes_answers, no_answers = line.split(" | ")
        for label, answers in ("yes", yes_answers), ("no", no_answers):
            triples += [(asked, answer, label) for answer in answers.split(", ") if (asked, answer) not in test_pairs]
    return triples


def _read_label_lines(name: str) -> list[str]:
    """Return the lines of a model-labelled file, without its comments."""
    lines = (LABEL_DIRECTORY / f"model_labelled_{name}.txt").read_text().splitlines()
    return [line for line in lines if not line.startswith("#")]
