"""Validates substitution requests, and locates the target in its sentence."""

import contextlib
import numbers
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from lexsem.errors import UsageError
from lexsem.io.arguments import MAX_QUERY_CHARACTERS, collect_distinct_words, normalize_query, validate_requests
from lexsem.text.morphology import inflect, lemmatize
from lexsem.text.pos import parse_coarse_pos
lazy from lexsem.text.analysis import Token, analyze

Span = tuple[int, int]

MAX_CANDIDATE_COUNT = 2000
_CONTEXT_CHARACTERS = 200  # on each side of the target
_BOUNDARY_CHARACTERS = 4  # on each side of a match, in which to search for whitespace
_INFLECTION_TAGS = "NNS", "VBZ", "VBD", "VBN", "VBG", "JJR", "JJS"
_PUNCTUATION = ".,;:!?\"'“”‘’«»()[]{}…*_"
_POSSESSIVE = re.compile(r"^['’]s(?!\w)")
_POSSESSIVE_LENGTH = len("'s")
# The text before or after a match that makes it part of a longer word, a contraction, a URL or an e-mail address.
_ATTACHED_PREFIX = re.compile(r"(?:\w['’]?|(?:://|www\.|@)\S*)$")
_ATTACHED_SUFFIX = re.compile(r"['’]?\w|\S*(?:@|://)")


class Request(NamedTuple):
    """A request for substitutes of `sentence[start:end]`."""

    sentence: str
    start: int
    end: int
    pos: str | None  # a coarse part of speech, or None to infer it
    candidates: tuple[str, ...] | None  # None to use the pack's paraphrases

    @classmethod
    def from_arguments(
        cls, sentence: str, target: str | Span, pos: str | None = None, candidates: Iterable[str] | None = None
    ) -> Request:
        """Validate a user's arguments, and locate `target`. A possessive "'s" is excluded from its span."""
        if not isinstance(sentence, str):
            raise UsageError(f"expected a sentence as a string, not {type(sentence).__name__}")
        if not sentence or sentence.isspace():
            raise UsageError("the sentence is empty")
        distinct_candidates = None if candidates is None else _validate_candidates(candidates)
        start, end = _find_target(sentence, target) if isinstance(target, str) else _validate_span(sentence, target)
        if end - start > _POSSESSIVE_LENGTH and _POSSESSIVE.match(sentence[end - _POSSESSIVE_LENGTH : end]):
            end -= _POSSESSIVE_LENGTH
        return cls(sentence, start, end, None if pos is None else parse_coarse_pos(pos), distinct_candidates)

    @property
    def text(self) -> str:
        """The target, as the sentence spells it."""
        return self.sentence[self.start : self.end]

    @property
    def span(self) -> Span:
        """The character offsets of the target's start and end."""
        return self.start, self.end

    def split_context(self) -> tuple[str, str, str]:
        """Return the text before the target, the target, and the text after it. Long contexts are truncated."""
        before = self.sentence[max(self.start - _CONTEXT_CHARACTERS, 0) : self.start]
        if self.start > _CONTEXT_CHARACTERS:
            before = before.partition(" ")[2]  # the first word may be incomplete
        after = self.sentence[self.end : self.end + _CONTEXT_CHARACTERS]
        return before, self.text, after


def parse_requests(requests: Iterable[Sequence[Any]]) -> list[Request]:
    """Convert tuples of the two to four arguments of `Request.from_arguments` to requests."""
    expected = "(sentence, target), optionally followed by a part of speech and candidates"
    return validate_requests(requests, Request.from_arguments, range(2, 5), expected)


def find_uses(word: str, sentences: Iterable[str]) -> dict[int, Span]:
    """Locate a word, in any inflection or case, in each sentence that contains it.

    Parameters
    ----------
    word : str
        An English word or phrase. Pass a lemma to match its inflected forms too.
    sentences : iterable of str
        The sentences to search.

    Returns
    -------
    dict of int to (int, int)
        For the zero-based index of each sentence that contains `word`, the character offsets of the start and end of
        one occurrence. An exact match is preferred to an inflected one.

    Raises
    ------
    UsageError
        If `word` is empty, or `sentences` is a single string.

    Examples
    --------
    >>> import lexsem
    >>> lexsem.find_uses("bug", ["A bug bit me.", "Start the debugger.", "We fixed two bugs."])
    {0: (2, 5), 2: (13, 17)}
    """
    lemma = normalize_query(word).lower()
    if not lemma:
        raise UsageError("the word is empty")
    if isinstance(sentences, str):
        raise UsageError("expected a list of sentences, not one string")
    # Tagging every line of a corpus would be slow, so first search for the longest word of each form.
    forms = {lemma, *(inflect(lemma, tag) for tag in _INFLECTION_TAGS)}
    keywords = [max(form.split(), key=len) for form in forms]
    prefilter = re.compile("|".join(map(re.escape, keywords)), re.IGNORECASE)
    spans = {}
    for index, sentence in enumerate(sentences):
        if prefilter.search(sentence.replace("’", "'")):
            with contextlib.suppress(UsageError):
                spans[index] = Request.from_arguments(sentence, word).span
    return spans


def _validate_candidates(candidates: Iterable[str]) -> tuple[str, ...]:
    """Return the distinct `candidates`. Raise `UsageError` if one is empty, or if there are too many."""
    distinct_candidates = tuple(collect_distinct_words(candidates, MAX_CANDIDATE_COUNT, "candidates"))
    if not all(map(normalize_query, distinct_candidates)):
        raise UsageError("a candidate is empty")
    return distinct_candidates


def _validate_span(sentence: str, span: Span) -> Span:
    """Return `span` without its surrounding whitespace. Raise `UsageError` unless it covers a word or phrase."""
    is_pair = isinstance(span, tuple | list) and len(span) == 2
    if not (is_pair and all(isinstance(offset, numbers.Integral) for offset in span)):
        raise UsageError(f"expected the target as a word or as a (start, end) span, not {span!r}")
    start, end = map(int, span)
    if not 0 <= start < end <= len(sentence):
        raise UsageError(f"the span {start, end} is empty, or outside the sentence of {len(sentence)} characters")
    text = sentence[start:end]
    if text.isspace():
        raise UsageError(f"the span {start, end} contains only whitespace")
    if len(text) > MAX_QUERY_CHARACTERS:
        raise UsageError(f"the span {start, end} is longer than {MAX_QUERY_CHARACTERS} characters")
    return end - len(text.lstrip()), start + len(text.rstrip())


def _find_target(sentence: str, target: str) -> Span:
    """Return the span of the best occurrence of `target` in `sentence`, or raise `UsageError`.

    In order of preference: a separate word in the same case, or in any case; an inflected form; a part of a compound,
    as "known" in "well-known". A match inside a contraction, URL or e-mail address never counts.
    """
    text = normalize_query(target)
    if not text:
        raise UsageError("the target is empty")
    compound_span = None
    for start, end in _find_literal_spans(sentence, text):
        before = sentence[max(start - _BOUNDARY_CHARACTERS, 0) : start].rstrip(_PUNCTUATION)
        after = _POSSESSIVE.sub("", sentence[end : end + _BOUNDARY_CHARACTERS], 1).lstrip(_PUNCTUATION)
        adjacent_characters = before[-1:] + after[:1]
        if not adjacent_characters.strip():
            return start, end
        if compound_span is None and _is_whole_word(sentence, start, end):
            compound_span = start, end
    for start, end in _find_inflected_spans(sentence, text.lower()):
        if _is_whole_word(sentence, start, end):
            return start, end
    if compound_span is None:
        raise UsageError(f"{text!r} is not a word of the sentence")
    return compound_span


def _is_whole_word(sentence: str, start: int, end: int) -> bool:
    """Return whether `sentence[start:end]` is not part of a longer word, a contraction, a URL or an e-mail address."""
    before = sentence[max(start - _CONTEXT_CHARACTERS, 0) : start]
    after = _POSSESSIVE.sub("", sentence[end : end + _CONTEXT_CHARACTERS], 1)
    return not (_ATTACHED_PREFIX.search(before) or _ATTACHED_SUFFIX.match(after))


def _find_literal_spans(sentence: str, text: str) -> Iterator[Span]:
    """Yield the exact occurrences of `text`, and then those with any case, whitespace or kind of apostrophe."""
    start = -1
    while (start := sentence.find(text, start + 1)) >= 0:
        yield start, start + len(text)
    pattern = r"\s+".join(map(re.escape, text.split()))
    pattern = re.sub("['’]", "['’]", pattern)
    for match in re.finditer(pattern, sentence, re.IGNORECASE):
        yield match.span()


def _find_inflected_spans(sentence: str, lemma: str) -> Iterator[Span]:
    """Yield the span of each token sequence in `sentence` that is a form of the word or phrase `lemma`."""
    tokens = analyze(sentence)
    words = lemma.split()
    for start in range(len(tokens) - len(words) + 1):
        window = tokens[start : start + len(words)]
        if all(word in _list_possible_lemmas(token) for word, token in zip(words, window, strict=True)):
            yield window[0].start, window[-1].end


def _list_possible_lemmas(token: Token) -> list[str]:
    """Return the lemmas that `token` may have. A capitalised plural, such as "Bugs", may be tagged as a name."""
    lemmas = [token.lemma, token.text.lower()]
    if token.tag == "NNP":
        lemmas.append(lemmatize(token.text, "NNS"))
    return lemmas
