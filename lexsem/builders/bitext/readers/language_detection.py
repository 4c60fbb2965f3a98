"""Infers the languages of a bitext from its file name or its words, where the file does not state them."""

import itertools
import re
from collections.abc import Iterable

from lexsem.builders.bitext.readers.base import ReaderOptions
from lexsem.errors import InputError
from lexsem.io.source import Source
from lexsem.text.languages import ENGLISH, recognize_language

MAX_CODE_LENGTH = 3  # a longer word that denotes a language is a name
_REGION_SUBTAG = re.compile(r"(?<=[a-z]{2})[-_][A-Z]{2}(?![A-Za-z])")
_WORD = re.compile(r"[^\W\d_]+")
# Language codes that are also words or abbreviations. In a file name they count only as one of a pair.
_AMBIGUOUS_CODES = frozenset(
    "am be he hi id is it my no so ml mt ms ps cat fin est mar pan tel lit mon sin ben dan".split()
)
# These are frequent in English, and rare in other languages.
_ENGLISH_FUNCTION_WORDS = frozenset(
    "the and you that this with have are it what not they she his your from were will would there of".split()
)


def find_path_languages(source: Source) -> list[str]:
    """Return the languages in the name of a file, or else of the nearest enclosing directory or archive that has any.

    There are two for news.en-fr.tsv, and one for fra.txt.
    """
    for name in (source.name, *reversed(source.directories)):
        if languages := _find_name_languages(name):
            return languages
    return []


def _find_name_languages(name: str) -> list[str]:
    """Return the last pair of adjacent languages in a file name, or else its last unambiguous language."""
    words = [word for word in _WORD.findall(_REGION_SUBTAG.sub("", name).lower()) if word != "to"]
    for left_word, right_word in reversed(list(itertools.pairwise(words))):
        left_language = recognize_language(left_word)
        right_language = recognize_language(right_word)
        if not left_language or not right_language or left_language == right_language:
            continue
        mixes_name_and_code = (len(left_word) > MAX_CODE_LENGTH) != (len(right_word) > MAX_CODE_LENGTH)
        is_hyphenated = f"{left_word}-{right_word}" in name
        if not mixes_name_and_code and (ENGLISH in (left_language, right_language) or is_hyphenated):
            return [left_language, right_language]
    for word in reversed(words):
        if word not in _AMBIGUOUS_CODES and (language := recognize_language(word)):
            return [language]
    return []


def infer_pivot_language(source: Source, options: ReaderOptions) -> str | None:
    """Return the language of the translations, from the path of `source` or from `options.pivot`.

    Only a path with two languages, such as en-fr, takes precedence over `options.pivot`.
    """
    path_languages = find_path_languages(source)
    foreign_languages = [language for language in path_languages if language != options.lang]
    if len(foreign_languages) > 1:
        raise make_missing_language_error(source, path_languages)
    if foreign_languages and (len(path_languages) > 1 or not options.pivot):
        return foreign_languages[0]
    return options.pivot


def make_missing_language_error(source: Source, languages: Iterable[str]) -> InputError:
    """Return the error for a bitext whose `languages` do not include the one to paraphrase."""
    language_list = " and ".join(dict.fromkeys(languages))
    return InputError(source, f"its languages are {language_list}; say which to paraphrase with --lang")


def compute_english_share(texts: Iterable[str]) -> float:
    """Return the share of the words in `texts` that are frequent English function words."""
    words = re.findall(r"\w+", " ".join(texts).lower())
    return sum(word in _ENGLISH_FUNCTION_WORDS for word in words) / max(len(words), 1)
