"""The intensity queries of `Lexicon`: comparisons, scales and indirect answers, by the default method or a back-off."""

import itertools
import math
from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from lexsem.errors import UsageError
from lexsem.intensity import polarity
from lexsem.intensity.backoff import BackOffScorer
from lexsem.intensity.dialogue import AnswerInterpreter
from lexsem.intensity.fusion import fuse_sources
from lexsem.intensity.ordering import find_best_order
from lexsem.intensity.profiles import Profiles, compute_profiles, normalize_phrase
from lexsem.intensity.resources import IntensityResources
from lexsem.intensity.scale_members import find_half_members, find_scale_members
from lexsem.intensity.sources import SOURCES, PairEvidence
from lexsem.io.arguments import check_choice, collect_distinct_words
from lexsem.results import Answer, Comparison, Graded, Scale

Method = str | Sequence[str] | None  # the names of the sources to back off through, or None for the default

_MAX_SCALE_SIZE = 200
_MAX_HALF_SIZE = 7  # of a scale that is found from one word
_NEIGHBOUR_CANDIDATE_COUNT = 60
# These two are in log odds, so they apply only to the default method.
_DEFAULT_TIE_SCORE = 0.02
_MIN_NEIGHBOUR_SCORE = 0.3


class IntensityComparator:
    """Answers intensity queries on one pack. The methods of `Lexicon` document the parameters."""

    def __init__(self, resources: IntensityResources) -> None:
        self._resources = resources
        self._back_off_scorer = BackOffScorer(resources)

    def compare_adjectives(self, first_text: str, second_text: str, method: Method) -> Comparison:
        """Compare two adjectives. By the default method, the score is 0 unless they are on one half of a scale."""
        profiles = self._profile_texts([first_text, second_text])
        evidence = self._score_pairs(profiles, method)
        relation = polarity.classify_relation(profiles, polarity.compute_agreement(self._resources, profiles)[0, 1])
        remarks = _explain_relation(profiles, relation)
        if remarks and method is None:
            return Comparison(0.0, remarks, relation)
        score = float(evidence.scores[0, 1]) + 0  # adding 0 turns -0.0 into 0.0
        return Comparison(score, [*evidence.explain_pair(0, 1), *remarks], relation)

    def build_scale(
        self, words: str | Iterable[str], method: Method, tie_score: float | None, time_limit: float
    ) -> Scale:
        """Order `words` by intensity. For a single string, find the other members of its scale first."""
        if tie_score is None:
            tie_score = _DEFAULT_TIE_SCORE if method is None else 0.0
        are_numbers = isinstance(tie_score, int | float) and isinstance(time_limit, int | float)
        if not (are_numbers and time_limit > 0 and 0 <= tie_score < math.inf):
            raise UsageError(f"time_limit must be above 0, and tie at least 0; got {time_limit!r} and {tie_score!r}")
        if isinstance(words, str):
            profile = self._profile_texts([words])
            if not profile.is_known[0]:
                return Scale([], unknown=[words])
            words = [*profile.texts, *find_scale_members(self._resources, profile, _MAX_HALF_SIZE)]
        texts = collect_distinct_words(words, _MAX_SCALE_SIZE, "words for one scale")
        return self._order_texts(texts, method, tie_score, time_limit)

    def find_graded_neighbours(self, word: str, sign: int, method: Method) -> list[Graded]:
        """Return the stronger adjectives on the half of `word`, or if `sign` is -1 the weaker, most similar first."""
        candidates = find_half_members(self._resources, self._profile_texts([word]), _NEIGHBOUR_CANDIDATE_COUNT)
        scores = self._score_pairs(self._profile_texts([word, *candidates]), method).scores[0, 1:].tolist()
        min_score = _MIN_NEIGHBOUR_SCORE if method is None else 0
        return [Graded(text, score) for text, score in zip(candidates, scores, strict=True) if sign * score > min_score]

    def interpret_answer(
        self, question: str, answer: str, adjectives: Sequence[str] | None, negated: bool | None, method: Method
    ) -> Answer:
        """Label an indirect answer. With a `method`, the published rules apply."""
        score_pairs = partial(self._score_pairs, method=method)
        interpreter = AnswerInterpreter(self._resources, score_pairs, use_published_rules=method is not None)
        return interpreter.interpret_answer(question, answer, adjectives, negated)

    def _order_texts(self, texts: list[str], method: Method, tie_score: float, time_limit: float) -> Scale:
        """Order each half of the scale on its own, and join them so that the strongest words are at the two ends."""
        profiles = self._profile_texts(texts)
        scores = self._score_pairs(profiles, method).scores
        agreement = polarity.compute_agreement(self._resources, profiles)
        is_lower = polarity.find_lower_half(profiles, agreement) if texts else np.zeros(0, bool)
        half_time_limit = time_limit / 2 if is_lower.any() else time_limit

        def order_half(is_member: np.ndarray) -> tuple[list[list[str]], bool]:
            indices = np.flatnonzero(is_member)
            groups, is_optimal = find_best_order(scores[np.ix_(indices, indices)], tie_score, half_time_limit)
            return [[texts[index] for index in indices[group]] for group in groups], is_optimal

        lower_groups, is_lower_optimal = order_half(is_lower)
        upper_groups, is_upper_optimal = order_half(~is_lower)
        has_no_evidence = (np.abs(scores).sum(axis=1) == 0) & (len(texts) > 1)
        is_unknown = ~profiles.is_known if method is None else has_no_evidence
        return Scale(
            lower_groups[::-1] + upper_groups,
            middle=len(lower_groups),
            unrelated=list(itertools.compress(texts, polarity.find_outliers(profiles, agreement))),
            unknown=list(itertools.compress(texts, is_unknown)),
            optimal=is_lower_optimal and is_upper_optimal,
        )

    def _profile_texts(self, texts: Iterable[str]) -> Profiles:
        return compute_profiles(self._resources, [normalize_phrase(text) for text in texts])

    def _score_pairs(self, profiles: Profiles, method: Method) -> PairEvidence:
        if method is None:
            return fuse_sources(self._resources, profiles)
        return self._back_off_scorer.score_pairs(_parse_source_names(method), profiles)


def _parse_source_names(method: str | Sequence[str]) -> list[str]:
    """Return the validated source names of `method`, which is a sequence, or a string joined by "+" or ","."""
    names = method.replace(",", "+").split("+") if isinstance(method, str) else method
    if not isinstance(names, Sequence) or not names:
        raise UsageError(f"method must name one or more of {', '.join(SOURCES)}")
    return [check_choice(name, SOURCES, "source of intensity") for name in names]


def _explain_relation(profiles: Profiles, relation: str) -> list[str]:
    """Return lines that say why two words are not comparable. There are none if they are on one half of a scale."""
    first_text, second_text = profiles.texts
    match relation:
        case polarity.OPPOSITE:
            return [f"{first_text} and {second_text} are on opposite halves of a scale"]
        case polarity.UNRELATED:
            return [f"{first_text} and {second_text} share no scale"]
        case _:
            unknown_texts = itertools.compress(profiles.texts, ~profiles.is_known)
            return [f"{text!r} is no known adjective" for text in unknown_texts]
