"""Collects the candidate substitutes of a batch of requests into flat arrays."""

import itertools
from typing import NamedTuple

import numpy as np

from lexsem.io.arguments import normalize_query
from lexsem.kernels.arrays import compute_offsets, gather_ranges
from lexsem.pack.tables.lookup import Lookup
from lexsem.pack.tables.ppdb_format import LOWEST_SCORE
from lexsem.substitution.contexts import Target
from lexsem.substitution.targets import Request
from lexsem.text.corpus import assign_ids
from lexsem.text.morphology import lemmatize

MAX_PARAPHRASE_COUNT = 40  # candidates that are taken from the pack for one target

# What a candidate list depends on: the target's part of speech and table entry, and the user's candidates.
type _ListKey = tuple[str, int | None, tuple[str, ...] | None]


class Candidates(NamedTuple):
    """The candidates of a batch, one in each row. Request k has the rows `offsets[k]:offsets[k + 1]`."""

    lemmas: list[str]  # the distinct lemmas of the candidates and the targets
    target_lemma_id: np.ndarray  # by request: an index into `lemmas`
    offsets: np.ndarray
    request_index: np.ndarray  # by row
    lemma_id: np.ndarray  # by row: an index into `lemmas`
    score: np.ndarray  # by row: the paraphrase score, or `LOWEST_SCORE` if the pack lacks the pair
    is_user_supplied: np.ndarray  # by request: whether the caller supplied the candidates

    @property
    def request_count(self) -> int:
        """The number of requests in the batch."""
        return len(self.target_lemma_id)

    def get_candidates(self, request_index: int) -> tuple[list[str], slice]:
        """Return the candidate lemmas of one request, and their rows."""
        rows = slice(self.offsets[request_index], self.offsets[request_index + 1])
        return [self.lemmas[lemma_id] for lemma_id in self.lemma_id[rows].tolist()], rows


def collect_candidates(lookup: Lookup, requests: list[Request], targets: list[Target]) -> Candidates:
    """Return each request's user-supplied candidates, or else the best paraphrases of its target.

    Requests that have the same target and the same supplied candidates share one look-up.
    """
    list_keys, list_ids = assign_ids(
        (target.pos, target.entry, request.candidates) for request, target in zip(requests, targets, strict=True)
    )
    lemma_lists, scores = _build_candidate_lists(lookup, list_keys)
    target_lemmas = [target.lemma for target in targets]
    lemmas, lemma_ids = assign_ids([*target_lemmas, *itertools.chain.from_iterable(lemma_lists)])
    list_offsets = compute_offsets(list(map(len, lemma_lists)))
    list_rows, request_index = gather_ranges(list_offsets, list_ids)
    return Candidates(
        lemmas=lemmas,
        target_lemma_id=lemma_ids[: len(targets)],
        offsets=np.searchsorted(request_index, np.arange(len(requests) + 1)),
        request_index=request_index,
        lemma_id=lemma_ids[len(targets) :][list_rows],
        score=np.array(scores, np.float32)[list_rows],
        is_user_supplied=np.array([request.candidates is not None for request in requests]),
    )


def _build_candidate_lists(lookup: Lookup, list_keys: list[_ListKey]) -> tuple[list[list[str]], list[float]]:
    """Return a list of candidate lemmas for each key, and the paraphrase scores of all lists, concatenated."""
    entries = [entry for _, entry, _ in list_keys if entry is not None]
    scores_by_entry = dict(zip(entries, lookup.table.get_lemma_scores(entries), strict=True))
    lemma_lists = []
    scores = []
    for pos, entry, user_candidates in list_keys:
        paraphrase_scores = {} if entry is None else scores_by_entry[entry]
        if user_candidates is None:
            lemmas = list(paraphrase_scores)[:MAX_PARAPHRASE_COUNT]
        else:
            lemmas = [_lemmatize_candidate(lookup, word, pos, paraphrase_scores) for word in user_candidates]
        lemma_lists.append(lemmas)
        scores += [paraphrase_scores.get(lemma, LOWEST_SCORE) for lemma in lemmas]
    return lemma_lists, scores


def _lemmatize_candidate(lookup: Lookup, word: str, pos: str, paraphrase_scores: dict[str, float]) -> str:
    """Return the lemma of a user-supplied `word`. A known paraphrase of the target is already a lemma."""
    text = normalize_query(word).lower()
    return lemmatize(text, pos) if lookup.is_english and text not in paraphrase_scores else text
