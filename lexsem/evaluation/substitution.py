"""Lexical substitution gold sets, and the metrics of SemEval-2007 task 10 (McCarthy & Navigli 2007)."""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from lexsem.io import StrPath
from lexsem.io.discovery import find_sources
from lexsem.text.pos import parse_coarse_pos

# In a target such as bar.n.v, the last letter is the part of speech.
_GOLD_LINE = re.compile(r"(?P<lemma>.+?)(?:\.(?P<pos>[A-Za-z]))+ (?P<id>\S+) :: (?P<votes>.*)")
_VOTE = re.compile(r"([^;]+) (\d+);")
_PROPER_NAME_ANSWER = "pn"
_MIN_VOTE_COUNT = 2
_OOT_ANSWER_COUNT = 10  # "out of ten"


class Item(NamedTuple):
    """A target word in context, with the number of annotators who proposed each substitute."""

    id: str
    lemma: str
    pos: str
    votes: Counter[str]


class Sentence(NamedTuple):
    """An item's context. `target` is its key in the candidate lists, and `span` its character offsets in `text`."""

    target: str
    text: str
    span: tuple[int, int]


def read_lines(path: StrPath) -> list[str]:
    """Return the lines of a file, replacing invalid UTF-8. These sets have some, in words that no system proposes."""
    with find_sources(path)[0].open() as stream:
        return stream.read().decode(errors="replace").split("\n")


def read_gold(path: StrPath) -> list[Item]:
    """Read lines such as `bright.a 1 :: clever 3;smart 1;`. As in the task, an item needs two votes besides "pn"."""
    items = []
    for match in filter(None, map(_GOLD_LINE.fullmatch, read_lines(path))):
        votes: Counter[str] = Counter()
        for word, count in _VOTE.findall(match["votes"]):
            if word != _PROPER_NAME_ANSWER:
                votes[normalize_spelling(word)] += int(count)
        if votes.total() >= _MIN_VOTE_COUNT:
            items.append(Item(match["id"], match["lemma"], parse_coarse_pos(match["pos"]), votes))
    return items


def read_sentences(path: StrPath) -> dict[str, Sentence]:
    """Return the sentences by item id, from Melamud's rows of target, id, token index and space-separated tokens."""
    sentences = {}
    for line in filter(None, read_lines(path)):
        target, item_id, index_field, text = line.rstrip("\r").split("\t")
        tokens = text.split(" ")
        token_index = int(index_field)
        start = sum(len(token) + 1 for token in tokens[:token_index])
        lemma_and_pos = ".".join(target.split(".")[:2])
        sentences[item_id] = Sentence(lemma_and_pos, text, (start, start + len(tokens[token_index])))
    return sentences


def normalize_spelling(word: str) -> str:
    """Return `word` as the metrics compare it: in lower case, with spaces for hyphens."""
    return word.strip().lower().replace("-", " ")


def score_substitutes(items: Sequence[Item], rank_substitutes: Callable[[Item], Sequence[str]]) -> dict[str, float]:
    """Return P@1, best and oot, in percent. An item with no answer scores 0, and a repeated answer counts once."""
    totals = dict.fromkeys(["P@1", "best", "oot"], 0.0)
    for item in items:
        answers = dict.fromkeys(map(normalize_spelling, rank_substitutes(item)[:_OOT_ANSWER_COUNT]))
        vote_fractions = [item.votes[answer] / item.votes.total() for answer in answers]
        if vote_fractions and vote_fractions[0]:
            totals["P@1"] += 1
            totals["best"] += vote_fractions[0]
        totals["oot"] += sum(vote_fractions)
    return {name: 100 * total / len(items) for name, total in totals.items()}


def compute_gap(votes: Mapping[str, int], ranking: Sequence[str]) -> float:
    """Return the generalized average precision (Kishida 2005): average precision with the votes as weights."""
    ranked_votes = [votes.get(word, 0) for word in dict.fromkeys(ranking)]
    ideal_votes = sorted(votes.values(), reverse=True)
    return _sum_weighted_precisions(ranked_votes) / _sum_weighted_precisions(ideal_votes)


def compute_swords_f(acceptable: Sequence[Collection[str]], rankings: Sequence[Sequence[str]], k: int = 10) -> float:
    """Return F@k in percent, pooled over targets as SWORDS does (Lee et al. 2021).

    `acceptable` and `rankings` hold the gold substitutes and the system's ranking for each target.
    """
    hit_count = 0
    predicted_count = 0
    gold_count = 0
    for gold_words, ranking in zip(acceptable, rankings, strict=True):
        top_words = list(dict.fromkeys(ranking))[:k]
        hit_count += sum(word in gold_words for word in top_words)
        predicted_count += len(top_words)
        gold_count += min(len(gold_words), k)
    return 100 * 2 * hit_count / (predicted_count + gold_count)


def _sum_weighted_precisions(weights: Sequence[int]) -> float:
    """Return the sum, over the ranks with a non-zero weight, of the mean weight up to that rank."""
    cumulative_weights = enumerate(itertools.accumulate(weights), 1)
    return sum(total / rank for rank, total in cumulative_weights if weights[rank - 1])
