"""Finds the adjectives in a question or an answer, with their degree adverbs, negation and hedging."""

import re
from collections.abc import Callable
from typing import NamedTuple

from lexsem.intensity.answers import NO, UNCERTAIN, YES
from lexsem.intensity.degree import find_adverbs_start
from lexsem.intensity.word_lists import (
    ADVERB_STEPS,
    CLAUSE_BOUNDARIES,
    IGNORED_ADJECTIVES,
    LINKING_VERBS,
    MODIFIER_CONTINUATIONS,
    MODIFIER_STARTS,
    NEGATIONS,
    SENTENCE_ENDS,
)
from lexsem.text.pos import ADJECTIVE, ADVERB, NOUN, OTHER, VERB
lazy from lexsem.text.analysis import analyze

_ECHO_PENALTY = 3  # in units of salience, in which each intervening sentence costs 1
_TOKENS_PER_SALIENCE_UNIT = 50

_SPEAKER_LABEL = re.compile(r"^\s*[ABQ]:\s+")
# Applied in order before tagging. They make negations explicit, and delete idioms that look like an answer.
_REPLACEMENTS = {
    r"\b(is|was|are|were|do|does|did|ca|wo|could|would|should|has|have|had|ai)nt\b": r"\1n't",
    r"\bnot-(so|very|too|that)-": r"not \1 ",
    r"\banything but\b|\bfar from\b": "not",
    r"\bgood (question|grief|heavens|lord|god)\b\W*|\bno (doubt|kidding|question)\b,?": "",
    r"\b(are you|i['’]?m|i am) (sure|certain|afraid)( that)? (?=it|he|she|they|th|you|we|i\b)": "",
}
# These are searched for in the part of a clause before the adjective, in which "not" is spelled "n't".
_FALSE_NEGATION = r"n't (only|just|merely|believe how)|no less|nothing (but|short|less)|at least|^\w+ n't (it|that)$"
_COUNTERFACTUAL = r"\b(i doubt|wish|supposed to|meant to|hoped|hoping)\b"
_HEDGE = r"\b(n't|not) (sure|certain)\b|\bn't (know|tell|remember) (if|whether)\b|\b(maybe|perhaps|might)\b"
_COMPARATIVE_AS_NEGATION = r"\b(could|should|might) (be|have been)$|\b(seen|had|heard|known)$"
_COMPARATIVE_AS_MAXIMUM = (
    r"\b((could|ca|can) n't|never) (be|been|have been|felt|feel|get|seen|had)( any| an?| anything)?$"
)

_CERTAINTY = "absolutely|certainly|definitely|of course|probably|sure"
# The name of the group that matches is the label.
_DIRECT_ANSWER = re.compile(
    r"\W*(?:(?:well|oh|uh|um|yeah(?=, no))\W+)*(?:"
    rf"(?P<{YES}>yes|yeah|yep|yup|i think so|(?:{_CERTAINTY})(?!,))"
    rf"|(?P<{NO}>no|nope|nah|not (?:at all|really)|(?:{_CERTAINTY}) not|i don['’]?t think so)"
    rf"|(?P<{UNCERTAIN}>(?:maybe|perhaps|possibly|no idea|(?:i['’]m |i am )?not sure|i don['’]?t know)(?=\W*$))"
    r")\s*(?:[,.!;]|$)",
    re.IGNORECASE,
)


class Mention(NamedTuple):
    """An occurrence of an adjective. `text` includes its degree adverbs.

    `salience` is at most 0, and is higher the likelier the adjective is to be the point of the utterance.
    `nouns` are the noun lemmas of its clause, which indicate what it describes.
    """

    text: str
    is_negated: bool = False
    is_hedged: bool = False
    salience: float = 0
    nouns: frozenset[str] = frozenset()


def detect_direct_answer(text: str) -> str | None:
    """Return the label of an answer that starts with a plain yes, no or maybe. Return None for any other."""
    match = _DIRECT_ANSWER.match(_SPEAKER_LABEL.sub("", text))
    return match.lastgroup if match else None


def is_alternative_question(question: str, first_option: str, second_option: str) -> bool:
    """Return whether `question` joins the options by "or". Yes cannot answer "Is it good or bad?"."""
    pattern = rf"\b{re.escape(first_option)},? or {re.escape(second_option)}\b"
    return bool(re.search(pattern, question, re.IGNORECASE))


def find_mentions(text: str, is_listed: Callable[[str], bool], is_question: bool) -> list[Mention]:
    """Return the adjectives of `text` in order. `is_listed` says whether the adjective table has a word."""
    utterance = _Utterance(text, is_listed, is_question)
    return [utterance.create_mention(index) for index in utterance.find_adjective_indices()]


class _Utterance:
    """A tagged question or answer. `words` are its tokens in lower case, with every "not" spelled "n't"."""

    def __init__(self, text: str, is_listed: Callable[[str], bool], is_question: bool) -> None:
        text = _SPEAKER_LABEL.sub("", text)
        for pattern, replacement in _REPLACEMENTS.items():
            text = re.sub(pattern, replacement, text, flags=re.IGNORECASE)
        self.tokens = analyze(text)
        self.words = ["n't" if token.lemma == "not" else token.text.lower().replace("’", "'") for token in self.tokens]
        self.is_listed = is_listed
        self.is_question = is_question

    def find_adjective_indices(self) -> list[int]:
        """Return the token indices of the adjectives, or if there are none, of the words that could be one."""
        if indices := [index for index in range(len(self.tokens)) if self._is_adjective(index)]:
            return indices
        # The text is a bare word, or the tagger made an error.
        indices = [index for index, word in enumerate(self.words) if word[0].isalpha() and word not in NEGATIONS]
        indices = [index for index in indices if self.words[index] not in ADVERB_STEPS] or indices
        if len(indices) == 1:
            return indices
        return [index for index in indices if self.tokens[index].pos != OTHER and self.is_listed(self.words[index])]

    def create_mention(self, index: int) -> Mention:
        """Describe the adjective at `index`, by its degree adverbs and its clause."""
        token = self.tokens[index]
        phrase_start = find_adverbs_start(self.words, index)
        boundaries = [position for position, word in enumerate(self.words) if word in CLAUSE_BOUNDARIES]
        clause_start = max((boundary + 1 for boundary in boundaries if boundary < phrase_start), default=0)
        clause_end = min((boundary for boundary in boundaries if boundary > index), default=None)
        clause_prefix = " ".join(self.words[clause_start:phrase_start])

        text = " ".join(self.words[phrase_start : index + 1])
        is_negated = _is_negating(clause_prefix)
        is_comparative = token.tag in ("JJR", "RBR") or "more" in self.words[phrase_start:index]
        if is_comparative:
            lemma = "good" if self.words[index] == "better" else token.lemma
            if re.search(_COMPARATIVE_AS_MAXIMUM, clause_prefix):  # "it couldn't be better"
                text = f"absolutely {lemma}"
                is_negated = False
            elif re.search(_COMPARATIVE_AS_NEGATION, clause_prefix):  # "it could be better"
                text = lemma
                is_negated = True
        return Mention(
            text,
            is_negated,
            is_hedged=bool(re.search(_HEDGE, clause_prefix)),
            salience=self._compute_salience(index, clause_start),
            nouns=frozenset(noun.lemma for noun in self.tokens[clause_start:clause_end] if noun.pos == NOUN),
        )

    def _compute_salience(self, index: int, clause_start: int) -> float:
        """Score the adjective at `index`. It is best as a predicate, at the end of a question or start of an answer."""
        intervening_words = self.words[index:-1] if self.is_question else self.words[:index]
        penalty = sum(word in SENTENCE_ENDS for word in intervening_words)
        if not self._is_predicate(index):
            penalty += 1
        if not self.is_question and index == clause_start and self._get_next_word(index) == "?":  # "Good? It was bad."
            penalty += _ECHO_PENALTY
        return -penalty - len(intervening_words) / _TOKENS_PER_SALIENCE_UNIT

    def _is_adjective(self, index: int) -> bool:
        """Return whether the token at `index` is an adjective that a question or an answer could be about."""
        word = self.words[index]
        pos = self.tokens[index].pos
        next_word = self._get_next_word(index)
        next_pos = self._get_next_pos(index)
        if word in IGNORED_ADJECTIVES or word in NEGATIONS:
            return False
        is_modifier = next_pos in (ADJECTIVE, ADVERB) or next_word in MODIFIER_CONTINUATIONS
        if is_modifier and (word in ADVERB_STEPS or word in MODIFIER_STARTS):  # "pretty good", "a little bit"
            return False
        if word == "sure" and "n't" in self.words[max(index - 2, 0) : index] and next_pos:  # "not sure it was"
            return False
        if pos == ADJECTIVE or word == "better":
            return True

        # The tagger takes "thrilled" and "freezing" for verbs, and "pretty" for an adverb.
        if pos == OTHER or (word in ADVERB_STEPS and word != "pretty") or not self._is_predicate(index):
            return False
        is_participle = pos == VERB and word.endswith(("ing", "ed")) and self._follows_linking_verb(index)
        has_no_complement = next_pos in (None, OTHER) and next_word != "to"
        return (is_participle and has_no_complement) or self.is_listed(word)

    def _is_predicate(self, index: int) -> bool:
        """Return whether the token is not before a noun, and ends a clause or follows a linking verb or an adverb."""
        if self._get_next_pos(index) == NOUN:
            return False
        next_word = self._get_next_word(index)
        ends_clause = next_word is None or next_word in CLAUSE_BOUNDARIES or next_word in IGNORED_ADJECTIVES
        if ends_clause and self.tokens[index].pos != NOUN:
            return True
        return self._follows_linking_verb(index) or find_adverbs_start(self.words, index) < index

    def _follows_linking_verb(self, index: int) -> bool:
        """Return whether only adverbs, particles and pronouns separate the token from a linking verb: "is it hot"."""
        for position in reversed(range(index)):
            token = self.tokens[position]
            word = self.words[position]
            if token.upos not in ("ADV", "PART", "PRON") or word == "'s":
                return token.lemma in LINKING_VERBS or word in LINKING_VERBS
        return False

    def _get_next_word(self, index: int) -> str | None:
        return self.words[index + 1] if index + 1 < len(self.words) else None

    def _get_next_pos(self, index: int) -> str | None:
        return self.tokens[index + 1].pos if index + 1 < len(self.tokens) else None


def _is_negating(clause_prefix: str) -> bool:
    """Return whether the words before an adjective negate it. Two negations cancel."""
    words = re.sub(_FALSE_NEGATION, "", clause_prefix).split()
    negation_count = sum(word in NEGATIONS for word in words)
    if re.search(_COUNTERFACTUAL, clause_prefix):
        negation_count += 1
    return negation_count % 2 == 1
