"""Looks up the intensity features of adjective phrases, and estimates those of unlisted adjectives."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lexsem.intensity.degree import COMPARATIVE_STEP, SUPERLATIVE_STEP, parse_degree_phrase
from lexsem.intensity.resources import IntensityResources
from lexsem.intensity.word_lists import ADVERB_STEPS, NEGATIONS, NON_ADJECTIVE_ADVERBS
from lexsem.io.arguments import normalize_query
from lexsem.pack.tables.adjectives import SCORE_NAMES, AdjectiveTable
from lexsem.text.pos import ADJECTIVE
from lexsem.vectors.nearest import normalize_rows
lazy from lexsem.text.morphology import detect_degree

_NEIGHBOUR_COUNT = 60
_MIN_ADJECTIVE_NEIGHBOURS = 20  # a word with fewer is taken for a noun, whose neighbours are nouns
_MAX_PROXY_COUNT = 8
_MAX_PARAPHRASE_SCORE = 5
_SOFTMAX_SCALE = 15
_STEP_BY_DEGREE = {1: COMPARATIVE_STEP, 2: SUPERLATIVE_STEP}
_SINGLE_WORD = re.compile(r"[\w-]+")
_PUNCTUATION = '.,;:!?"“”() '


class Profiles(NamedTuple):
    """The intensity features of some adjective phrases. Each field has an item or a row for each of `texts`.

    `adjectives` are the texts without degree adverbs or inflection, whose effect on `strength` is `step`. The features
    of an unlisted adjective are a weighted mean of those of its `proxies`; with no proxies, `is_known` is false.
    The cosine of two `directions` is near 1 on the same half of a scale, near -1 on opposite halves, and near 0 on
    different scales. A common adjective is stronger on some scales than on others: the difference is the dot product
    of its row of `leanings` and the scale's direction.
    """

    texts: list[str]
    adjectives: list[str]
    proxies: list[list[str]]
    is_known: np.ndarray
    step: np.ndarray
    strength: np.ndarray
    extremeness: np.ndarray
    valence: np.ndarray
    directions: np.ndarray
    leanings: np.ndarray


def normalize_phrase(text: str) -> str:
    """Return `text` as the adjective table spells it: in lower case, with no underscores or outer punctuation."""
    return normalize_query(text).lower().replace("_", " ").strip(_PUNCTUATION)


def compute_profiles(resources: IntensityResources, texts: Sequence[str], allow_any_pos: bool = False) -> Profiles:
    """Return the profiles of `texts`, which must have been through `normalize_phrase`.

    With `allow_any_pos`, any word or phrase that has a vector is accepted as an adjective.
    """
    table = resources.adjectives
    score_count = len(SCORE_NAMES)
    features = np.zeros((len(texts), score_count + table.directions.shape[1]), np.float32)
    leanings = np.zeros((len(texts), table.leaning_dimension))
    adjectives = []
    steps = []
    proxies: list[list[str]] = []
    for index, text in enumerate(texts):
        adjective, step = _find_base_adjective(table, text)
        adjectives.append(adjective)
        steps.append(step)
        row = None if adjective in NON_ADJECTIVE_ADVERBS else table.find_row(adjective)
        if row is None:
            rows, weights = _find_proxies(resources, adjective, allow_any_pos)
            proxies.append([table.words[proxy_row] for proxy_row in rows])
        else:
            rows, weights = [row], np.ones(1)
            proxies.append([])
            if (leaning := table.find_leaning(row)) is not None:
                leanings[index] = leaning
        features[index] = weights @ np.hstack([table.scores[rows], table.directions[rows]])

    strength, extremeness, valence = features[:, :score_count].T.astype(float)
    directions = normalize_rows(features[:, score_count:])
    return Profiles(
        texts=list(texts),
        adjectives=adjectives,
        proxies=proxies,
        is_known=np.abs(features).sum(axis=1) > 0,
        step=np.array(steps),
        strength=strength,
        extremeness=extremeness,
        valence=valence,
        directions=directions,
        leanings=leanings,
    )


def _find_base_adjective(table: AdjectiveTable, text: str) -> tuple[str, float]:
    """Return `text` without degree adverbs or inflection, and the step that they add. A listed form is not reduced."""
    if spelling := _find_listed_spelling(table, text):
        return spelling, 0.0
    phrase = parse_degree_phrase(text)
    if spelling := _find_listed_spelling(table, phrase.adjective):
        return spelling, phrase.step
    if phrase.adjective:
        lemma, degree = detect_degree(phrase.adjective)
        if degree:
            return lemma, phrase.step + _STEP_BY_DEGREE[degree]
    return phrase.adjective, phrase.step


def _find_listed_spelling(table: AdjectiveTable, text: str) -> str | None:
    """Return the first that `table` lists of `text` as it is, hyphenated, and written as one word."""
    spellings = text, text.replace(" ", "-"), text.replace("-", "").replace(" ", "")
    return next((spelling for spelling in spellings if table.find_row(spelling) is not None), None)


def _find_proxies(resources: IntensityResources, word: str, allow_any_pos: bool) -> tuple[list[int], np.ndarray]:
    """Return the rows of the listed adjectives that are most similar to `word`, and softmax weights for them.

    They come from its paraphrases, or if none is listed, from its nearest vectors.
    """
    entry = resources.lookup.find_best_entry(word, ADJECTIVE)
    is_negated = not NEGATIONS.isdisjoint(word.split())
    is_unknown_phrase = entry is None and not _SINGLE_WORD.fullmatch(word)
    if not allow_any_pos and (word in ADVERB_STEPS or is_negated or is_unknown_phrase):
        return [], np.zeros(0)

    candidates = [] if entry is None else _find_listed_paraphrases(resources, entry)
    if not candidates:
        candidates = _find_listed_neighbours(resources, word)
        is_adjective = len(candidates) >= _MIN_ADJECTIVE_NEIGHBOURS or word.endswith(("ing", "ed"))
        if not (is_adjective or allow_any_pos):
            return [], np.zeros(0)
    proxies = candidates[:_MAX_PROXY_COUNT]
    weights = np.exp(_SOFTMAX_SCALE * np.array([similarity for _, similarity in proxies]))
    return [row for row, _ in proxies], weights / (weights.sum() or 1)


def _find_listed_paraphrases(resources: IntensityResources, entry: int) -> list[tuple[int, float]]:
    """Return the adjective table row of each listed paraphrase of `entry`, with its score scaled to at most 1."""
    scores = resources.lookup.table.get_lemma_scores([entry])[0]
    return [
        (row, score / _MAX_PARAPHRASE_SCORE)
        for lemma, score in scores.items()
        if (row := resources.adjectives.find_row(lemma)) is not None
    ]


def _find_listed_neighbours(resources: IntensityResources, word: str) -> list[tuple[int, float]]:
    """Return the adjective table row of each listed nearest neighbour of `word`, with its cosine."""
    return [
        (row, neighbour.cosine)
        for neighbour in resources.vectors.neighbours(word, _NEIGHBOUR_COUNT)
        if (row := resources.adjectives.find_row(neighbour.text)) is not None
    ]
