"""Splits text into tokens, and finds their character offsets.

No token contains white space or depends on the text beyond it. So tokenising each distinct run of non-space
characters once (see `lexsem.text.corpus`) gives the same result as tokenising the whole text.

The `regex` calls pass `concurrent=False`, since they would otherwise release and reacquire the GIL at every match.
"""

import functools
import html
import itertools
import re
import unicodedata

import regex

# These scripts have no spaces between words, so each grapheme is a token.
_UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD_CHARACTER = rf"[[\p{{L}}\p{{M}}\p{{N}}_\xad\u200c]--[{_UNSPACED_SCRIPTS}ʼ]]"
_APOSTROPHE = "['’ʼ]"
_JOINER = r"[-‐‑&]|(?<=\d)[.,:/](?=\d)"
_URL_OR_EMAIL = r"""
    (?:https?://|www\.)[^\s<>"“”]*[^\s<>".,;:!?)\]'‘’ʼ“”»]
  | (?<![\w.+-])[\w.+-]++@[\w-]+(?:\.[\w-]+)+
"""
# An ellipsis, a dash, or any other grapheme that is not white space.
_SYMBOL = r"\.{2,} | -{2,} | (?![\s\x1c-\x1f])(?:\X(?<!\s)|.)"
# A plain word or punctuation mark. Most tokens match this first alternative, which spares trying the others.
_FAST_PATH = r"(?!cannot)[\p{Latin}\p{Cyrillic}]++(?![^ ,!?;)]) | [,.!?;:)](?![^ ])"

_CLITIC = rf"(?:n{_APOSTROPHE}t|{_APOSTROPHE}(?:s|m|d|re|ve|ll))(?!{_WORD_CHARACTER})"
_ABBREVIATION = r"(?:\p{L}\.){2,}|(?:mrs?|ms|dr|prof|hon|st|jr|sr|vs|etc|inc|ltd|corp|gen|gov|sen|lt|sgt|mt)\.(?!\w)"
_ENGLISH_TOKEN = regex.compile(
    rf"""{_FAST_PATH} | {_URL_OR_EMAIL} | {_CLITIC} | {_ABBREVIATION} | can(?=not(?!{_WORD_CHARACTER}))
       | (?:(?!{_CLITIC}){_WORD_CHARACTER})+
         (?:(?:{_JOINER}|(?!{_CLITIC}){_APOSTROPHE})(?:(?!{_CLITIC}){_WORD_CHARACTER})+)*
       | {_SYMBOL}""",
    regex.VERBOSE | regex.IGNORECASE | regex.V1,
)
# In other languages an apostrophe ends an elided word: l' + homme.
_NON_ENGLISH_TOKEN = regex.compile(
    rf"""{_FAST_PATH} | {_URL_OR_EMAIL}
       | {_WORD_CHARACTER}+(?:(?:{_JOINER}){_WORD_CHARACTER}+)*{_APOSTROPHE}?
       | {_SYMBOL}""",
    regex.VERBOSE | regex.V1,
)
_ASCII_REPLACEMENTS = {"’": "'", "‘": "'", "ʼ": "'", "“": '"', "”": '"', "‐": "-", "‑": "-"}
_SOFT_HYPHEN = regex.compile(r"\xad(?<=\w\xad)")
MOSES_ESCAPE = re.compile(r"&(?:#x?[0-9a-fA-F]{1,6}|[a-zA-Z]+);|@-@")  # written by the Moses tokeniser


def find_token_spans(text: str, english: bool = True) -> list[tuple[int, int]]:
    """Return the (start, end) of each token. English contractions split as in the Penn Treebank: do + n't."""
    pattern = _ENGLISH_TOKEN if english else _NON_ENGLISH_TOKEN
    return [match.span() for match in pattern.finditer(text, concurrent=False)]


def split_tokens(text: str) -> list[str]:
    """Return the English tokens as they are written. Its cache makes it several times as fast as `find_token_spans`."""
    return list(itertools.chain.from_iterable(map(split_run, text.split())))


@functools.lru_cache(maxsize=1 << 17)
def split_run(run: str) -> tuple[str, ...]:
    """Return the English tokens of a run of non-space characters."""
    if run.isascii() and run.isalpha() and run.lower() != "cannot":
        return (run,)
    return tuple(_ENGLISH_TOKEN.findall(run, concurrent=False))


def find_token_starts(text: str, words: list[str]) -> list[int]:
    """Return the offset in `text` of each of `words`, which must be the result of `split_tokens(text)`."""
    starts = []
    end = 0
    for word in words:
        start = text.find(word, end)
        starts.append(start)
        end = start + len(word)
    return starts


def find_line_spans(line: str, english: bool, token_count: int) -> list[tuple[int, int]] | None:
    """Return the spans in `line` of the tokens that `Corpus.from_lines` made of it, given their number.

    The line is tokenised, or else split at white space as with `tokenized`. If neither gives that number of tokens,
    the result is None.
    """
    if MOSES_ESCAPE.search(line):
        text, line_offsets = _decode_with_offsets(line)
        spans = [(line_offsets[start], line_offsets[end]) for start, end in find_token_spans(text, english)]
    else:
        spans = find_token_spans(line, english)
    if len(spans) != token_count:
        spans = [match.span() for match in re.finditer(r"\S+", line)]
    return spans if len(spans) == token_count else None


def _decode_with_offsets(line: str) -> tuple[str, list[int]]:
    """Decode the Moses escapes in `line`. Return the text, and the offset in `line` of each character and the end."""
    text = ""
    line_offsets: list[int] = []
    end = 0
    for match in MOSES_ESCAPE.finditer(line):
        decoded = decode_escape(match)
        text += line[end : match.start()] + decoded
        line_offsets += range(end, match.start())
        line_offsets += [match.start()] * len(decoded)
        end = match.end()
    line_offsets += range(end, len(line) + 1)
    return text + line[end:], line_offsets


def decode_escape(match: re.Match[str]) -> str:
    """Return the text that a match of `MOSES_ESCAPE` stands for: an HTML entity's character, or a hyphen for @-@."""
    return html.unescape(match[0]) if match[0].startswith("&") else "-"


def tokenize_text(text: str, english: bool = True) -> list[str]:
    """Return the tokens of `text`, each normalised by `normalize_text`."""
    pattern = _ENGLISH_TOKEN if english else _NON_ENGLISH_TOKEN
    tokens = pattern.findall(text, concurrent=False)
    if text.isascii() or not tokens:
        return tokens
    return normalize_text(" ".join(tokens)).split(" ")


def normalize_text(text: str) -> str:
    """Return `text` with ASCII quotes and hyphens, composed accents (NFC) and no soft hyphens. Case is preserved."""
    if text.isascii():
        return text
    for character, replacement in _ASCII_REPLACEMENTS.items():
        text = text.replace(character, replacement)
    return unicodedata.normalize("NFC", _SOFT_HYPHEN.sub("", text, concurrent=False))
