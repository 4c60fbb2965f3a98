"""The substitution pipeline: analyses the sentences, scores the candidates, and inflects the best ones."""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from lexsem.errors import NO_ENCODER_MESSAGE, UsageError
from lexsem.io.arguments import check_choice
from lexsem.pack.tables.lookup import Lookup
from lexsem.results import Substitute
from lexsem.senses.inventory import SenseCluster
from lexsem.substitution import addcos, promotion, ranker
from lexsem.substitution.candidates import Candidates, collect_candidates
from lexsem.substitution.context_features import ContextFeatures
from lexsem.substitution.contexts import ContextAnalyzer, Target
from lexsem.substitution.realization import Realizer, create_inflector
from lexsem.substitution.targets import Request, Span
from lexsem.text.morphology import is_known_non_verb
from lexsem.text.pos import VERB
from lexsem.vectors.space import Vectors

# A user-supplied ranker. It takes a sentence, the target's span and the candidate lemmas, and returns a score for each.
Ranker = Callable[[str, Span, list[str]], Sequence[float]]
# A ranker that also chooses the candidates. It takes requests, and returns their candidates and a score for each.
Reranker = Callable[[list[Request]], tuple[ContextFeatures, np.ndarray]]

LEARNED_METHOD = "learned"
ENCODER_METHOD = "encoder"
METHODS: dict[str, Callable[[ContextFeatures], np.ndarray]] = {
    LEARNED_METHOD: ranker.predict_vote_shares,
    **addcos.MEASURES,
}
_BATCH_SIZE = 2000  # in requests; `_sort_candidates` needs it to fit in 16 bits
_ENCODER_BATCH_SIZE = 16
_SENSE_CACHE_SIZE = 1 << 15
_EMPTY_VECTORS = Vectors([], np.zeros((0, 1)))


class Substituter:
    """Ranks substitutes in context with one pack's tables.

    `find_senses` returns the senses of a table entry. `create_reranker` is None if there is no encoder; otherwise it
    is called once, on first use. `get_inflector(tag)` returns a cached function that inflects a lemma for a Penn tag.
    """

    def __init__(
        self,
        lookup: Lookup,
        vectors: Vectors | None,
        find_senses: Callable[[int], list[SenseCluster]],
        create_reranker: Callable[[Substituter], Reranker] | None = None,
    ) -> None:
        self.lookup = lookup
        self.vectors = _EMPTY_VECTORS if vectors is None else vectors
        self.get_inflector = functools.cache(functools.partial(create_inflector, lookup.table))
        self._context_analyzer = ContextAnalyzer(lookup)
        self._find_senses = find_senses
        self._get_reranker = None if create_reranker is None else functools.cache(create_reranker)
        self._get_sense_labels = functools.lru_cache(_SENSE_CACHE_SIZE)(self._find_sense_labels)
        self._get_label_loader = functools.lru_cache(_SENSE_CACHE_SIZE)(self._create_label_loader)

    def rank_substitutes(
        self, requests: Iterable[Request], limit: slice, method: str | Ranker | None, promote: bool
    ) -> Iterator[list[Substitute]]:
        """Return an iterator over the best `limit.stop` substitutes of each request. It works a batch at a time.

        `method` defaults to the encoder if there is one, and else to the learned ranker. `promote` applies sense
        promotion to its scores.
        """
        if method == ENCODER_METHOD and not self._get_reranker:
            raise UsageError(NO_ENCODER_MESSAGE)
        if not callable(method):
            default_method = ENCODER_METHOD if self._get_reranker else LEARNED_METHOD
            method = check_choice(method or default_method, [*METHODS, ENCODER_METHOD], "method")
        batches = itertools.batched(requests, _ENCODER_BATCH_SIZE if method == ENCODER_METHOD else _BATCH_SIZE)
        return itertools.chain.from_iterable(self._rank_batch(list(batch), limit, method, promote) for batch in batches)

    def build_context_features(self, requests: list[Request]) -> ContextFeatures:
        """Analyse the sentences of `requests`, and collect their candidates."""
        contexts = self._context_analyzer.analyze_requests(requests)
        return ContextFeatures(self.vectors, contexts, collect_candidates(self.lookup, requests, contexts.targets))

    def create_realizer(self, request: Request, target: Target) -> Realizer:
        """Return the `Realizer` that fits substitutes for `target` into the sentence of `request`."""
        return Realizer(request, target.tag, self.get_inflector(target.tag), self.lookup.is_english)

    def _rank_batch(
        self, requests: list[Request], limit: slice, method: str | Ranker, promote: bool
    ) -> Iterator[list[Substitute]]:
        """Yield the substitutes of each request, best first."""
        features, scores = self._score_candidates(requests, method)
        if promote:
            scores = self._promote_best_senses(scores, requests, features)
        candidates = features.candidates
        order = _sort_candidates(scores, candidates.request_index)
        sorted_lemma_ids = candidates.lemma_id[order].tolist()
        sorted_scores = scores[order].tolist()
        indices_in_request = (order - candidates.offsets[candidates.request_index]).tolist()
        row_ranges = itertools.pairwise(candidates.offsets.tolist())
        for request, target, (start, end) in zip(requests, features.contexts.targets, row_ranges, strict=True):
            lemmas = map(candidates.lemmas.__getitem__, sorted_lemma_ids[start:end])
            ranking = zip(lemmas, indices_in_request[start:end], sorted_scores[start:end], strict=True)
            yield list(itertools.islice(self._realize_substitutes(request, target, ranking), limit.stop))

    def _score_candidates(self, requests: list[Request], method: str | Ranker) -> tuple[ContextFeatures, np.ndarray]:
        """Return the candidates of `requests`, and the score that `method` gives to each row."""
        if method == ENCODER_METHOD and self._get_reranker:
            reranker = self._get_reranker(self)
            return reranker(requests)
        features = self.build_context_features(requests)
        if callable(method):
            return features, _score_with_user_ranker(method, requests, features.candidates)
        return features, METHODS[method](features)

    def _promote_best_senses(
        self, scores: np.ndarray, requests: list[Request], features: ContextFeatures
    ) -> np.ndarray:
        """Return `scores` with each request's best-fitting sense promoted.

        The pack's paraphrases choose the sense, even if the user supplied the candidates.
        """
        pack_features = features
        if features.candidates.is_user_supplied.any():
            pack_features = self.build_context_features([request._replace(candidates=None) for request in requests])
        fit_scores = promotion.compute_fit_scores(addcos.compute_add_cos(pack_features), pack_features.candidates.score)
        promoted_scores = []
        for request_index, target in enumerate(features.contexts.targets):
            sense_by_lemma = self._get_sense_labels(target.entry)
            paraphrases, paraphrase_rows = pack_features.candidates.get_candidates(request_index)
            best_sense = promotion.find_best_fit_sense(sense_by_lemma, paraphrases, fit_scores[paraphrase_rows])
            lemmas, rows = features.candidates.get_candidates(request_index)
            is_in_sense = [lemma in sense_by_lemma and sense_by_lemma[lemma] == best_sense for lemma in lemmas]
            promoted_scores.append(promotion.promote_sense(scores[rows], np.array(is_in_sense, bool)))
        return np.concatenate(promoted_scores)

    def _realize_substitutes(
        self, request: Request, target: Target, ranking: Iterable[tuple[str, int, float]]
    ) -> Iterator[Substitute]:
        """Yield a `Substitute` for each (lemma, index among the request's candidates, score) in `ranking`.

        A form that repeats the target or an earlier substitute is skipped: "well" inflects to the target "best". So is
        a non-verb that would take a verb's inflection. User-supplied candidates are never skipped.
        """
        realizer = self.create_realizer(request, target)
        realize_sentence = realizer.realize_sentence  # one bound method, shared by all the substitutes
        load_sense_labels = self._get_label_loader(target.entry)
        user_candidates = request.candidates
        needs_verb = target.pos == VERB and target.tag not in (None, "VBP")
        seen_texts = {request.text}
        for lemma, candidate_index, score in ranking:
            if needs_verb and not user_candidates and is_known_non_verb(lemma):
                continue
            text = realizer.realize_text(lemma, user_candidates[candidate_index] if user_candidates else None)
            if text not in seen_texts or user_candidates:
                seen_texts.add(text)
                yield Substitute(text, lemma, score, load_sense_labels, realize_sentence)

    def _create_label_loader(self, entry: int | None) -> Callable[[], dict[str, str]]:
        """Return a function that gives the sense labels of `entry`, so that they are computed only on demand."""
        return functools.partial(self._get_sense_labels, entry)

    def _find_sense_labels(self, entry: int | None) -> dict[str, str]:
        """Return the sense label of each paraphrase of `entry` that belongs to a sense."""
        clusters = [] if entry is None else self._find_senses(entry)
        return {word: cluster.sense.label for cluster in clusters for word in cluster.sense.words}


def _sort_candidates(scores: np.ndarray, request_index: np.ndarray) -> np.ndarray:
    """Return the row order that sorts by request, and then by descending score. Ties keep their order."""
    score_order = np.argsort(-scores, kind="stable")
    # NumPy uses a radix sort for 16-bit keys.
    return score_order[np.argsort(request_index[score_order].astype(np.uint16), kind="stable")]


def _score_with_user_ranker(user_ranker: Ranker, requests: list[Request], candidates: Candidates) -> np.ndarray:
    """Return the score that `user_ranker` gives to each candidate row. Raise `UsageError` if a result is invalid."""
    scores = np.zeros(len(candidates.lemma_id))
    for request_index, request in enumerate(requests):
        lemmas, rows = candidates.get_candidates(request_index)
        result = user_ranker(request.sentence, request.span, lemmas) if lemmas else []
        try:
            request_scores = np.asarray(result, float)
        except TypeError, ValueError:
            request_scores = np.array(np.nan)  # rejected below
        if request_scores.shape != (len(lemmas),) or not np.isfinite(request_scores).all():
            raise UsageError(f"the ranker must return a finite number for each of its {len(lemmas)} candidates")
        scores[rows] = request_scores
    return scores
