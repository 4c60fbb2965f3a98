"""Selects the two adjectives that a question and its answer are about, and labels the answer by comparing them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from lexsem.errors import UsageError
from lexsem.intensity.answers import UNCERTAIN, PairFeatures, apply_default_rules, apply_published_rules
from lexsem.intensity.degree import parse_degree_phrase
from lexsem.intensity.polarity import SHARED_SCALE_THRESHOLD, compute_agreement
from lexsem.intensity.profiles import Profiles, compute_profiles, normalize_phrase
from lexsem.intensity.questions import Mention, detect_direct_answer, find_mentions, is_alternative_question
from lexsem.intensity.resources import IntensityResources
from lexsem.intensity.sources import PairEvidence
from lexsem.results import Answer

_MAX_CHARACTER_COUNT = 5000
_MAX_MENTION_COUNT = 50
_SHARED_NOUN_BONUS = 1
_SAME_ADJECTIVE_BONUS = 0.25
# The thresholds for "great" to count as a correction in "Not good, great!".
_MIN_CORRECTION_SALIENCE = -0.2
_MIN_CORRECTION_SCORE = 1
_MIN_CORRECTION_AGREEMENT = 2 * SHARED_SCALE_THRESHOLD


@dataclass(frozen=True)
class AnswerInterpreter:
    """Labels answers as yes, no or uncertain. `score_pairs` is the method that compares adjectives."""

    resources: IntensityResources
    score_pairs: Callable[[Profiles], PairEvidence]
    use_published_rules: bool

    def interpret_answer(
        self, question: str, answer: str, adjectives: Sequence[str] | None, negated: bool | None
    ) -> Answer:
        """Label `answer`. `adjectives` and `negated`, unless None, override what is found in the sentences."""
        if not all(isinstance(text, str) and len(text) <= _MAX_CHARACTER_COUNT for text in (question, answer)):
            raise UsageError(f"question and answer must be strings of at most {_MAX_CHARACTER_COUNT:,} characters")
        if adjectives is not None:
            asked, answered = self._parse_adjective_pair(adjectives, answer)
            return self._label_pair(asked, answered, negated, allow_any_pos=True)
        if label := detect_direct_answer(answer):
            return _create_bare_answer(label, "the answer is direct")

        question_mentions = self._find_mentions(question, is_question=True)[-_MAX_MENTION_COUNT:]
        answer_mentions = self._find_mentions(answer, is_question=False)[:_MAX_MENTION_COUNT]
        if not question_mentions or not answer_mentions:
            return _create_bare_answer(UNCERTAIN, "the question and the answer need an adjective each")
        last_two_texts = [mention.text for mention in question_mentions[-2:]]
        if len(last_two_texts) == 2 and is_alternative_question(question, *last_two_texts):
            return _create_bare_answer(UNCERTAIN, "the question offers a choice")
        asked, answered = self._select_pair(question_mentions, answer_mentions)
        return self._label_pair(asked, answered, negated)

    def _label_pair(
        self, asked: Mention, answered: Mention, negated: bool | None, allow_any_pos: bool = False
    ) -> Answer:
        """Label the answer from the question's adjective `asked` and the answer's adjective `answered`."""
        profiles = self._profile_mentions([asked, answered], allow_any_pos)
        is_negated = answered.is_negated if negated is None else bool(negated)
        if self.use_published_rules:
            label, explanation = self._label_by_published_rules(profiles, is_negated)
        else:
            label, explanation = self._label_by_default_rules(asked, answered, profiles, is_negated)
        asked_text, answered_text = profiles.texts
        return Answer(label, asked_text, answered_text, is_negated, explanation)

    def _label_by_default_rules(
        self, asked: Mention, answered: Mention, profiles: Profiles, is_negated: bool
    ) -> tuple[str, list[str]]:
        """Return the label, and its reason followed by the evidence."""
        evidence = self.score_pairs(profiles)
        pair = PairFeatures(
            are_known=bool(profiles.is_known.all()),
            is_same_adjective=profiles.adjectives[0] == profiles.adjectives[1],
            agreement=self._compute_pair_agreement(profiles),
            score=evidence.scores[0, 1],
            question_strength=profiles.strength[0] + profiles.step[0],
            is_approximate=(
                parse_degree_phrase(answered.text).is_approximate and not parse_degree_phrase(asked.text).is_approximate
            ),
        )
        if answered.is_hedged:
            label, reason = UNCERTAIN, "the answer is in doubt"
        else:
            label, reason = apply_default_rules(pair, is_negated)
        if pair.agreement > 0 and pair.score and not is_negated:
            return label, [reason, *evidence.explain_pair(0, 1)]
        return label, [reason]

    def _label_by_published_rules(self, profiles: Profiles, is_negated: bool) -> tuple[str, list[str]]:
        """Return the label, and its reason followed by the evidence."""
        evidence = self.score_pairs(profiles)
        is_out_of_vocabulary = evidence.in_vocabulary is not None and not evidence.in_vocabulary[0, 1]
        if is_out_of_vocabulary and profiles.adjectives != profiles.texts:
            # Most sources list no phrases, so try again without the adverbs.
            evidence = self.score_pairs(compute_profiles(self.resources, profiles.adjectives))
        is_same_adjective = profiles.adjectives[0] == profiles.adjectives[1]
        label, reason = apply_published_rules(evidence, is_same_adjective, is_negated)
        if evidence.scores[0, 1] and not is_negated:
            return label, [reason, *evidence.explain_pair(0, 1)]
        return label, [reason]

    def _compute_pair_agreement(self, profiles: Profiles) -> float:
        """Return the agreement of two words. Where it is inconclusive, the signs of the user's word scores decide."""
        agreement = compute_agreement(self.resources, profiles)[0, 1]
        word_scores = self.resources.socal or {}
        asked_score, answered_score = (word_scores.get(adjective, 0) for adjective in profiles.adjectives)
        if asked_score and answered_score and abs(agreement) < SHARED_SCALE_THRESHOLD:
            return np.sign(asked_score * answered_score)
        return agreement

    def _select_pair(self, question_mentions: list[Mention], answer_mentions: list[Mention]) -> tuple[Mention, Mention]:
        """Return the two mentions that are most salient, describe the same noun, and are nearest to one scale."""
        split = len(question_mentions)
        profiles = self._profile_mentions(question_mentions + answer_mentions)
        scale_scores = np.abs(compute_agreement(self.resources, profiles)[:split, split:]).clip(max=1)
        context_scores = [
            [_score_context(asked, answered) for answered in answer_mentions] for asked in question_mentions
        ]
        scores = scale_scores + context_scores
        scores[np.equal.outer(profiles.adjectives[:split], profiles.adjectives[split:])] += _SAME_ADJECTIVE_BONUS
        question_index, answer_index = divmod(int(scores.argmax()), len(answer_mentions))

        has_next_mention = answer_index + 1 < len(answer_mentions)
        if has_next_mention and self._is_correction(answer_mentions[answer_index], answer_mentions[answer_index + 1]):
            answer_index += 1
        return question_mentions[question_index], answer_mentions[answer_index]

    def _is_correction(self, mention: Mention, next_mention: Mention) -> bool:
        """Return whether `mention` is negated only in favour of a stronger `next_mention`: "Not good, great!"."""
        if not mention.is_negated or next_mention.is_negated or next_mention.salience <= _MIN_CORRECTION_SALIENCE:
            return False
        profiles = self._profile_mentions([mention, next_mention])
        return (
            self.score_pairs(profiles).scores[0, 1] > _MIN_CORRECTION_SCORE
            and compute_agreement(self.resources, profiles)[0, 1] > _MIN_CORRECTION_AGREEMENT
        )

    def _parse_adjective_pair(self, adjectives: Sequence[str], answer: str) -> tuple[Mention, Mention]:
        """Convert the caller's `adjectives` to mentions. The second is negated by a leading "not", or in `answer`."""
        if isinstance(adjectives, str) or not isinstance(adjectives, Sequence) or len(adjectives) != 2:
            raise UsageError("adjectives must be a pair: the question's adjective and the answer's")
        asked_text, answered_text = map(normalize_phrase, adjectives)
        head_word = _get_last_word(answered_text)
        mentions = self._find_mentions(answer, is_question=False)
        is_negated_in_answer = next(
            (mention.is_negated for mention in mentions if _get_last_word(mention.text) == head_word), False
        )
        is_negated = answered_text.startswith("not ") or is_negated_in_answer
        return Mention(asked_text), Mention(answered_text.removeprefix("not "), is_negated)

    def _find_mentions(self, text: str, is_question: bool) -> list[Mention]:
        if not text:
            return []
        return find_mentions(text, lambda word: self.resources.adjectives.find_row(word) is not None, is_question)

    def _profile_mentions(self, mentions: list[Mention], allow_any_pos: bool = False) -> Profiles:
        texts = [normalize_phrase(mention.text) for mention in mentions]
        return compute_profiles(self.resources, texts, allow_any_pos)


def _create_bare_answer(label: str, reason: str) -> Answer:
    """Return a result for which no adjectives were compared."""
    return Answer(label, asked=None, answered=None, negated=False, evidence=[reason])


def _score_context(asked: Mention, answered: Mention) -> float:
    """Return the total salience of two mentions, with a bonus if their clauses share a noun."""
    salience = asked.salience + answered.salience
    return salience + _SHARED_NOUN_BONUS if asked.nouns & answered.nouns else salience


def _get_last_word(phrase: str) -> str:
    return phrase.rpartition(" ")[2]
