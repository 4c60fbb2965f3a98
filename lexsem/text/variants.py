"""Detects English words that are variants of one word, or negations of another word."""

import functools
import re

import Stemmer

from lexsem.text.data_files import load_data_file


def compute_family_keys(words: list[str]) -> list[str]:
    """Return a key for each word that its other spellings and its derivations share.

    For example, "colour" and "color" have one key, as do "e-mail" and "email", or "import" and "importing".
    """
    if not words:
        return []
    text = "\n".join(words)
    for pattern, replacement in load_data_file("exceptions.toml")["variants"]["respellings"]:
        text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
    return Stemmer.Stemmer("english", maxCacheSize=0).stemWords(text.split("\n"))


def strip_negation(word: str) -> str | None:
    """Return the word that `word` would negate: "fair" for "unfair", "harmful" for "harmless".

    The result is None if `word` has no negating affix, and is not checked against a dictionary.
    """
    if word.endswith("less"):
        return word.removesuffix("less") + "ful"
    match = _compile_negation_pattern().fullmatch(word)
    return match["stem"] if match else None


@functools.cache
def _compile_negation_pattern() -> re.Pattern[str]:
    prefixes = "|".join(load_data_file("exceptions.toml")["variants"]["negating_prefixes"])
    return re.compile(rf"(?:{prefixes})-?(?P<stem>.{{3,}})")
