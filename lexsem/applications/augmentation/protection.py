"""Decides which words augmentation must not replace."""

import functools
import itertools
import re
from collections.abc import Iterable, Iterator
from importlib import resources
from typing import NamedTuple
lazy import tomllib

from lexsem.applications.augmentation.markup import Span, find_markup_spans
from lexsem.io.arguments import collect_distinct_words
from lexsem.text.morphology import inflect, lemmatize
from lexsem.text.pos import ADJECTIVE, NOUN, OTHER, VERB
from lexsem.text.tagger import load_english_tagger

_CONTENT_TAGS = "NOUN", "VERB", "ADJ", "ADV"
_PHRASE_INFLECTION_TAGS = "NN", "NNS", "VB", "VBZ", "VBD", "VBN", "VBG"
_MIN_WORD_LENGTH = 3
_COMPILED_TERMS_CACHE_SIZE = 16


class ProtectedTerms(NamedTuple):
    """The words and phrases of the user's `protect` argument."""

    lemmas: frozenset[str]  # of each term, under every part of speech
    phrase_pattern: re.Pattern[str] | None  # matches each multi-word term, in any inflection

    @classmethod
    def from_terms(cls, terms: Iterable[str]) -> ProtectedTerms:
        """Validate and compile `terms`. Recent results are cached, since a loop repeats the same terms."""
        return _compile_terms(tuple(collect_distinct_words(terms)))

    def find_spans(self, text: str) -> Iterator[Span]:
        """Yield the spans of `text` that are markup, or one of the protected phrases."""
        yield from find_markup_spans(text)
        if self.phrase_pattern:
            yield from map(re.Match.span, self.phrase_pattern.finditer(text))


@functools.lru_cache(_COMPILED_TERMS_CACHE_SIZE)
def _compile_terms(terms: tuple[str, ...]) -> ProtectedTerms:
    """Lemmatise `terms`, and build a pattern for the inflected forms of those that are phrases."""
    lemmas: set[str] = set()
    phrase_forms: set[str] = set()
    for term in terms:
        text = " ".join(term.lower().split())
        if text:
            lemmas.update(lemmatize(text, pos) for pos in (NOUN, VERB, ADJECTIVE, OTHER))
        if " " in text:
            phrase_forms.add(text)
            phrase_forms.update(inflect(text, tag) for tag in _PHRASE_INFLECTION_TAGS)
    if not phrase_forms:
        return ProtectedTerms(frozenset(lemmas), None)
    alternatives = "|".join(r"\s+".join(map(re.escape, form.split())) for form in sorted(phrase_forms))
    return ProtectedTerms(frozenset(lemmas), re.compile(rf"(?<!\w)(?:{alternatives})\w*", re.IGNORECASE))


@functools.cache
def load_fixed_words() -> frozenset[str]:
    """Return the words that are never replaced or inserted: negation, quantity, time, units and auxiliaries."""
    word_groups = tomllib.loads(resources.read_text(__name__, "protection.toml"))
    return frozenset(itertools.chain.from_iterable(word_groups.values()))


def is_replaceable_word(word: str, lemma: str, tag_id: int) -> bool:
    """Return whether `word` is a noun, verb, adjective or adverb, and not a name, number, acronym or fixed word."""
    has_ordinary_spelling = word.isalpha() and len(word) >= _MIN_WORD_LENGTH and word[1:].islower()
    return (
        has_ordinary_spelling
        and load_english_tagger().universal[tag_id] in _CONTENT_TAGS
        and load_fixed_words().isdisjoint((word.lower(), lemma))
    )
