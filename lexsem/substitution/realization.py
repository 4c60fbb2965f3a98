"""Surface realisation: gives a lemma the target's inflection and case, and adjusts the words that agree with it."""

import functools
import itertools
import re
from collections.abc import Callable
from typing import NamedTuple

from lexsem.pack.tables.paraphrases import ParaphraseTable
from lexsem.substitution.targets import Request
from lexsem.text.morphology import inflect, load_lemma_dictionary
from lexsem.text.pos import NOUN


class _AgreementRule(NamedTuple):
    """After a text that matches `subject`, the `default_form` of "be" becomes `agreeing_form`."""

    subject: re.Pattern[str]
    default_form: re.Pattern[str]
    agreeing_form: str


_PLURAL_TAGS = "NNS", "NNPS"
_PROPER_NOUN_TAGS = "NNP", "NNPS"
_LOWERCASE_WORDS_IN_NAMES = "of", "the", "and"
_CONTEXT_CHARACTERS = 60  # on each side of the target, in which to search for an article, subject or possessive
_MAX_ACRONYM_LENGTH = 3
_MIN_MASS_NOUN_COUNT = 100
_MIN_MASS_NOUN_SINGULAR_SHARE = 0.99
_INFLECTION_CACHE_SIZE = 1 << 15
_ARTICLE_CACHE_SIZE = 1 << 16

# The gap between an article and the target may hold tags, quotation marks and brackets.
_TRAILING_ARTICLE = re.compile(
    r"(?<!\w)(?<!\w['’.-])(?P<article>an?)(?P<gap>\s(?:<[^<>]*>|[^\w.,;:!?])*+)$", re.IGNORECASE
)
_SENTENCE_START = re.compile(r"(?:^|[.!?:…—\n])\W*$")
_POSSESSIVE = re.compile(r"(?P<apostrophe>['’])(?P<suffix>s(?!\w)|(?=\s))", re.IGNORECASE)
_OPENING_QUOTE = re.compile(r"(?<!\w)['‘]\w")
_BE_AGREEMENT_RULES = [
    _AgreementRule(re.compile(r"\b(?:they|we|you|\w+[^\Wsiua]s)\s+$", re.IGNORECASE), re.compile(r"was\b"), "were"),
    _AgreementRule(re.compile(r"\bI\s+$"), re.compile(r"are\b"), "am"),
]
# A pack's phrases are tokenised: "people 's".
_SPACE_BEFORE_CLITIC = re.compile(r" (?=n't|'[smd]\b|'[rv]e|'ll|,)")
_INITIAL_VOWEL_SOUND = re.compile(
    r"""hour | hono | honest | heir      # a silent h
      | 8 | 1[18](?!\d)                  # eight, eleven, eighteen
      | [aefhilmnorsx](?:[-.\d ]|$)      # a letter whose name starts with a vowel: x-ray
      | [fhlmnrsx][^aeiouy\W]+\b         # an abbreviation that is spelled out: mp
      | (?! e[uw] | once | one\b | u\b | uk | uni(?![dmn]) | unidi | unanim | u[bfrstv][aeiou] )
        [aeiouàáâäèéêíóö]                # a vowel that is not pronounced with y or w
    """,
    re.VERBOSE,
)


class Realizer:
    """Fits substitutes into the sentence of one request. `inflect_lemma` returns a lemma's form for the Penn `tag`."""

    __slots__ = ("_apply_case", "_article_match", "_inflect_lemma", "_possessive_match", "_request")

    def __init__(
        self, request: Request, tag: str | None, inflect_lemma: Callable[[str], str], is_english: bool
    ) -> None:
        self._request = request
        self._inflect_lemma = inflect_lemma
        target = request.text
        self._apply_case = self._choose_case_function(target, tag, is_english) if target[0].isupper() else None
        self._article_match = self._find_article() if is_english else None
        self._possessive_match = self._find_possessive() if is_english and tag in _PLURAL_TAGS else None

    def realize_text(self, lemma: str, user_spelling: str | None = None) -> str:
        """Return `lemma` with the target's inflection and case, and with any capitals of `user_spelling`."""
        text = self._inflect_lemma(lemma)
        if lemma == "be" or lemma.startswith("be "):
            text = _apply_be_agreement(text, self._get_preceding_text())
        if user_spelling and not user_spelling.islower():
            text = _copy_capitals(user_spelling, text)
        return self._apply_case(text) if self._apply_case else text

    def realize_sentence(self, text: str) -> str:
        """Return the sentence with `text` for the target. An "a" or "an", and a plural's possessive, agree with it."""
        before = self._request.sentence[: self._request.start]
        after = self._request.sentence[self._request.end :]
        if match := self._article_match:
            article = _inflect_article(match["article"], text, is_all_caps=self._apply_case is str.upper)
            before = before[: len(before) - len(match[0])] + article + match["gap"]
        if match := self._possessive_match:
            after = match["apostrophe"] + _choose_possessive_suffix(text, match["suffix"]) + after[match.end() :]
        if text.endswith(".") and after.startswith("."):
            text = text[:-1]
        return before + text + after

    def _get_preceding_text(self) -> str:
        return self._request.sentence[max(self._request.start - _CONTEXT_CHARACTERS, 0) : self._request.start]

    def _get_following_text(self) -> str:
        return self._request.sentence[self._request.end : self._request.end + _CONTEXT_CHARACTERS]

    def _find_article(self) -> re.Match[str] | None:
        """Return the match of an "a" or "an" before the target. The letter in "Vitamin A helps" is not an article."""
        preceding_text = self._get_preceding_text()
        match = _TRAILING_ARTICLE.search(preceding_text)
        if match and match["article"] == "A" and not self._apply_case:
            return match if _SENTENCE_START.search(preceding_text[: match.start()]) else None
        return match

    def _find_possessive(self) -> re.Match[str] | None:
        """Return the match of a possessive ending after the target. An apostrophe that may close a quote is not one."""
        match = _POSSESSIVE.match(self._get_following_text())
        if match and not match["suffix"] and _OPENING_QUOTE.search(self._get_preceding_text()):
            return None
        return match

    def _choose_case_function(self, target: str, tag: str | None, is_english: bool) -> Callable[[str], str] | None:
        """Return the function that gives a substitute the case of the capitalised `target`, or None for no change."""
        preceding_text = self._get_preceding_text()
        is_sentence_start = bool(_SENTENCE_START.search(preceding_text))
        if len(target) > 1 and target.isupper():
            context = preceding_text + self._get_following_text()
            if not is_english or not _is_acronym(target.lower()) or context == context.upper():
                return str.upper
            if tag not in _PROPER_NOUN_TAGS:  # "TV" becomes "television"
                return _capitalize_first_letter if is_sentence_start else None
        is_name = (tag in _PROPER_NOUN_TAGS and not is_sentence_start) or (" " in target and target.istitle())
        return _capitalize_name if is_name else _capitalize_first_letter


def _apply_be_agreement(text: str, preceding_text: str) -> str:
    """Make the form of "be" that starts `text` agree with a subject at the end of `preceding_text`."""
    for rule in _BE_AGREEMENT_RULES:
        if rule.subject.search(preceding_text) and rule.default_form.match(text):
            return rule.default_form.sub(rule.agreeing_form, text, 1)
    return text


def _copy_capitals(source: str, text: str) -> str:
    """Capitalise each letter of `text` that `source` has as a capital at the same index."""
    letter_pairs = itertools.zip_longest(text, source[: len(text)], fillvalue="")
    return "".join(
        source_letter if source_letter.lower() == letter else letter for letter, source_letter in letter_pairs
    )


def _inflect_article(article: str, next_text: str, is_all_caps: bool) -> str:
    """Return "a" or "an" as `next_text` requires, in the case of `article`."""
    if not takes_an(next_text.lower() if is_all_caps else next_text):
        return article[0]
    if article == "AN" or (article == "A" and is_all_caps):
        return "AN"
    return article[0] + "n"


def _choose_possessive_suffix(text: str, old_suffix: str) -> str:
    """Return what follows the apostrophe in the possessive of the plural `text`: "kids'", but "children's"."""
    if text[-1] in "sS":
        return ""
    return old_suffix or ("S" if text.isupper() else "s")


def _is_acronym(word: str) -> bool:
    """Return whether the lower-case `word` is neither a phrase nor a dictionary word with a vowel."""
    return " " not in word and not (word in load_lemma_dictionary() and re.search("[aeiouy]", word))


def _capitalize_first_letter(text: str) -> str:
    return text[0].upper() + text[1:]


def _capitalize_name(text: str) -> str:
    """Restore the capitals of a name, which a pack stores in lower case: "U.K.", "USA", "Bank of England"."""
    if " " not in text:
        has_inner_period = "." in text[:-1]
        if has_inner_period or (len(text) <= _MAX_ACRONYM_LENGTH and text.lower() not in load_lemma_dictionary()):
            return text.upper()
    words = text.split(" ")
    return " ".join(word if word in _LOWERCASE_WORDS_IN_NAMES else _capitalize_first_letter(word) for word in words)


@functools.lru_cache(_ARTICLE_CACHE_SIZE)
def takes_an(text: str) -> bool:
    """Return whether `text` starts with a vowel sound, as far as its spelling shows.

    An hour, an SUV, an unusual; but a union, a one-off, a European.
    """
    first_word = text.partition(" ")[0]
    is_initialism = text[:2].isupper() and len(first_word.rstrip("s")) <= _MAX_ACRONYM_LENGTH
    return bool(_INITIAL_VOWEL_SOUND.match(text[0].lower() if is_initialism else text.lower()))


def create_inflector(table: ParaphraseTable, tag: str | None) -> Callable[[str], str]:
    """Return a cached function from a lemma to its form for the Penn `tag`. With no `tag`, it only detokenises."""

    @functools.lru_cache(_INFLECTION_CACHE_SIZE)
    def inflect_lemma(lemma: str) -> str:
        is_invariant = tag in (None, "NNP") or (tag in _PLURAL_TAGS and _is_mass_noun(table, lemma))
        text = lemma if is_invariant else inflect(lemma, str(tag))
        return _SPACE_BEFORE_CLITIC.sub("", text) if " " in text else text

    return inflect_lemma


def _is_mass_noun(table: ParaphraseTable, lemma: str) -> bool:
    """Return whether `lemma` is a frequent noun that the pack's corpus almost never has in the plural.

    The inflection dictionary cannot decide this, since it lists "equipments" and "informations".
    """
    return table.is_built and any(
        table.get_pos(entry) == NOUN
        and table.get_count(entry) >= _MIN_MASS_NOUN_COUNT
        and table.compute_uninflected_share(entry) > _MIN_MASS_NOUN_SINGULAR_SHARE
        for entry in table.lemmas.find_indices(lemma)
    )
