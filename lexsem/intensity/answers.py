"""The rules that label an indirect answer, from the relation between its adjective and the question's."""

from typing import NamedTuple

from lexsem.intensity.sources import PairEvidence

YES = "yes"
NO = "no"
UNCERTAIN = "uncertain"

# In log odds. People take an answer that is only a little weaker than the question for a yes.
_SCORE_TOLERANCE = 1.0
_SAME_ADJECTIVE_SCORE_TOLERANCE = 1.5
_MAX_MILD_STRENGTH = 0.3
_MIN_AGREEMENT_MAGNITUDE = 0.05


class PairFeatures(NamedTuple):
    """How the answer's adjective relates to the question's.

    `agreement` is positive for two words of the same polarity, and `score` if the answer's is the stronger.
    `is_approximate` says that only the answer has an adverb such as "almost".
    """

    are_known: bool
    is_same_adjective: bool
    agreement: float
    score: float
    question_strength: float
    is_approximate: bool


def apply_published_rules(evidence: PairEvidence, is_same_adjective: bool, is_negated: bool) -> tuple[str, str]:
    """Return a label and its reason by the rules of Cocos et al. (2018), after de Marneffe et al. (2010).

    `evidence` is for two words: the question's adjective, then the answer's.
    """
    assert evidence.in_vocabulary is not None
    assert evidence.is_scored is not None
    if is_same_adjective:
        is_yes, reason = True, "the adjectives are the same"
    elif not evidence.in_vocabulary[0, 1]:
        return UNCERTAIN, "an adjective is outside the vocabulary of the method"
    elif not evidence.is_scored[0, 1]:
        is_yes, reason = False, "the method has no score for the pair"
    elif evidence.scores[0, 1] >= 0:
        is_yes, reason = True, "the answer is at least as strong"
    else:
        is_yes, reason = False, "the answer is weaker"
    if is_negated:
        return NO if is_yes else YES, f"{reason}, and it is denied"
    return YES if is_yes else NO, reason


def apply_default_rules(pair: PairFeatures, is_negated: bool) -> tuple[str, str]:
    """Return a label and its reason, by polarity and strength.

    Unlike the published rules, these accept a slightly weaker answer, and negation does not simply swap the label:
    after "Was it great?", "It wasn't good" means no.
    """
    if pair.is_same_adjective:
        return _label_same_polarity(pair, is_negated)
    if not pair.are_known:
        return UNCERTAIN, "an adjective is unknown"
    if abs(pair.agreement) < _MIN_AGREEMENT_MAGNITUDE:
        return UNCERTAIN, "the adjectives share no scale"
    if pair.agreement > 0:
        return _label_same_polarity(pair, is_negated)
    if not is_negated:
        return NO, "the adjectives are of opposite polarity"
    if pair.question_strength > _MAX_MILD_STRENGTH:
        return NO, "the answer only denies the opposite, which is less than was asked"
    return YES, "the answer denies the opposite"


def _label_same_polarity(pair: PairFeatures, is_negated: bool) -> tuple[str, str]:
    """Return the label and reason for an answer on the same half of the scale as the question."""
    if is_negated:
        return NO, "the answer denies " + ("the adjective" if pair.is_same_adjective else "one on the same side")
    if pair.is_approximate and pair.is_same_adjective:
        return NO, "the answer falls short"
    if pair.score > _SCORE_TOLERANCE:
        return YES, "the answer is stronger"
    tolerance = _SAME_ADJECTIVE_SCORE_TOLERANCE if pair.is_same_adjective else _SCORE_TOLERANCE
    if pair.score >= -tolerance:
        return YES, "the answer is about as strong"
    return NO, "the answer is weaker"
