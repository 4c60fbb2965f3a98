"""Loads rated and labelled pairs of lemmas for training. The pairs of the word similarity test sets are excluded."""

import functools
import zlib
from collections import Counter, defaultdict

from experiments.datasets.substitution import load_coinco, load_semeval
from experiments.support.common import find_data_files
from experiments.support.paths import LABEL_DIRECTORY
from lexsem.evaluation.similarity import RatedPair, read_pairs
from lexsem.evaluation.substitution import normalize_spelling, read_lines
from lexsem.text import lemmatize
from lexsem.text.pos import OTHER, get_label_pos

Pair = tuple[str, str, str]  # two lemmas, as `normalize_spelling` returns them, and their part of speech

SEMEVAL_WEIGHT = 3  # relative to CoInCo: it is the smaller set, and its targets were chosen to be ambiguous
TEST_SETS = {"SimLex-999": "SimLex*", "MEN test": "MEN*.test", "MTurk-771": "MTURK*"}
TUNING_SETS = {"MEN dev": "MEN*.dev", "WordSim-353": "ws353*"}
_HELD_OUT_MODULUS = 5
_MAX_RELATION_FILE_RATING = 9


def load_similarity_set(name: str) -> list[RatedPair]:
    """Return the pairs of one of `TEST_SETS`, or those of one of `TUNING_SETS` that are in no test set."""
    file_pattern = (TEST_SETS | TUNING_SETS)[name]
    pairs = read_pairs(find_data_files(f"similarity/{file_pattern}")[0])
    return (
        pairs if name in TEST_SETS else [pair for pair in pairs if not is_reserved(pair.first_text, pair.second_text)]
    )


@functools.cache
def load_reserved_pairs() -> set[tuple[str, str]]:
    """Return the pairs of the test sets, in both orders, as written and as lemmas."""
    pairs = {(pair.first_text, pair.second_text) for name in TEST_SETS for pair in load_similarity_set(name)}
    pairs |= {(lemmatize(left, pos), lemmatize(right, pos)) for left, right in pairs for pos in "nva"}
    return pairs | {(right, left) for left, right in pairs}


def is_reserved(first_word: str, second_word: str) -> bool:
    """Return whether the pair is in a test set, so that no model may be fitted to it."""
    return (first_word, second_word) in load_reserved_pairs()


def is_held_out(pair: Pair) -> bool:
    """Return whether `pair` is in the fixed fifth of the rated pairs that is held out for validation."""
    first_word, second_word, *_ = pair
    return zlib.crc32(" ".join(sorted([first_word, second_word])).encode()) % _HELD_OUT_MODULUS == 0


def load_substitute_votes() -> dict[tuple[str, str], Counter[str]]:
    """Return the summed vote fractions of the substitutes of each (lemma, part of speech) in the training splits."""
    votes_by_target: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for items, weight in (load_semeval("trial"), SEMEVAL_WEIGHT), (load_coinco("dev"), 1):
        for item in items:
            fractions = {word: weight * count / item.votes.total() for word, count in item.votes.items()}
            votes_by_target[normalize_spelling(item.lemma), item.pos].update(fractions)
    return dict(votes_by_target)


def load_human_ratings() -> dict[Pair, float]:
    """Return the paraphrase ratings of Pavlick et al. (2015), from 1 to 5, averaged over each pair's forms."""
    ratings_by_pair = defaultdict(list)
    for line in filter(None, read_lines(find_data_files("ppdb/human-r*")[0])):
        rating, label, *phrases, _ = line.split("\t")
        pos = get_label_pos(label.strip("[]"))
        if pos == OTHER:
            continue
        first_lemma, second_lemma = (normalize_spelling(lemmatize(phrase, pos)) for phrase in phrases)
        if not is_reserved(first_lemma, second_lemma):
            ratings_by_pair[first_lemma, second_lemma, pos].append(float(rating))
    return {pair: sum(ratings) / len(ratings) for pair, ratings in ratings_by_pair.items()}


def load_model_ratings() -> dict[Pair, float]:
    """Return model-labelled ratings from 1 to 5. They cover weak pairs, which PPDB lacks."""
    ratings = {pair: float(rating) for pair, (rating,) in _read_model_labels("pairs").items()}
    for pair, (rating, *_) in _read_model_labels("relations").items():
        ratings[pair] = 1 + 4 * int(rating) / _MAX_RELATION_FILE_RATING  # rescaled from 0-9
    return ratings


def load_model_relations() -> dict[Pair, str]:
    """Return the model-labelled semantic relation of each pair."""
    return {pair: relation for pair, (_, relation, *_) in _read_model_labels("relations").items()}


def _read_model_labels(name: str) -> dict[Pair, list[str]]:
    """Return the label columns of each unreserved pair in a file of part of speech, two words and labels."""
    labels_by_pair = {}
    for line in read_lines(LABEL_DIRECTORY / f"model_labelled_{name}.tsv"):
        if "\t" in line:
            pos, first_word, second_word, *labels = line.split("\t")
            if not is_reserved(first_word, second_word):
                labels_by_pair[normalize_spelling(first_word), normalize_spelling(second_word), pos] = labels
    return labels_by_pair
