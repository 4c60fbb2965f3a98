"""Part-of-speech accuracy on a treebank."""

import itertools
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from lexsem.io import StrPath
from lexsem.io.discovery import find_sources
from lexsem.text.corpus import Corpus
from lexsem.text.morphology import lemmatize
from lexsem.text.pos import ADJECTIVE, OTHER, get_label_pos
from lexsem.text.tagger import Tagger

_MIN_TOKEN_COLUMN_COUNT = 5
_METRIC_NAMES = ("coarse", "content words", "adjectives", "Universal", "Penn", "content lemmas")


class Word(NamedTuple):
    """A treebank token, with its Universal tag `upos` and its Penn tag `tag`."""

    form: str
    lemma: str
    upos: str
    tag: str


def read_treebank(path: StrPath) -> list[list[Word]]:
    """Read the sentences of a file whose columns start with id, form, lemma, Universal tag and Penn tag.

    Multiword tokens and empty nodes, whose ids are not integers, are skipped.
    """
    rows = (line.split("\t") for line in find_sources(path)[0].read_lines())
    return [
        [Word(form, lemma, upos, tag) for token_id, form, lemma, upos, tag, *_ in group if token_id.isdigit()]
        for is_sentence, group in itertools.groupby(rows, lambda row: len(row) >= _MIN_TOKEN_COLUMN_COUNT)
        if is_sentence
    ]


def predict_tags(tagger: Tagger, sentences: list[list[Word]]) -> list[tuple[str, str]]:
    """Return the predicted Universal and Penn tag of each gold token, in one flat list."""
    tag_ids = tagger(Corpus.from_tokens([[word.form for word in sentence] for sentence in sentences]))
    return [(tagger.universal[tag_id], tagger.penn[tag_id]) for tag_id in tag_ids]


def compute_tag_accuracy(sentences: list[list[Word]], predicted_tags: list[tuple[str, str]]) -> dict[str, float]:
    """Return the accuracy in percent by each metric. A coarse tag is noun, verb, adjective, adverb or other."""
    outcomes: defaultdict[str, list[bool]] = defaultdict(list)
    for word, (upos, penn_tag) in zip(itertools.chain.from_iterable(sentences), predicted_tags, strict=True):
        gold_pos = get_label_pos(word.upos)
        is_pos_correct = gold_pos == get_label_pos(upos)
        outcomes["coarse"].append(is_pos_correct)
        outcomes["Universal"].append(word.upos == upos)
        outcomes["Penn"].append(word.tag == penn_tag)
        if gold_pos == ADJECTIVE:
            outcomes["adjectives"].append(is_pos_correct)
        if gold_pos != OTHER:
            outcomes["content words"].append(is_pos_correct)
            lemma = lemmatize(word.form, OTHER if get_label_pos(penn_tag) == OTHER else penn_tag)
            outcomes["content lemmas"].append(word.lemma.lower() == lemma)
    return {name: 100 * float(np.mean(outcomes[name])) for name in _METRIC_NAMES}
