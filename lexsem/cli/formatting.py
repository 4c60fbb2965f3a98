"""Formats query results as text for a terminal."""

import re
import shutil
import textwrap
from collections.abc import Iterator

import click

import lexsem
from lexsem.text.pos import POS_NAMES

_UNKNOWN_POS = "x"
_SENSE_INDENT = " " * 11  # the width of a sense's number and weight
_MAX_TRANSLATION_COUNT = 5
_FALLBACK_TERMINAL_SIZE = (100, 0)  # columns and lines


def format_spelling_hint(lexicon: lexsem.Lexicon, word: str) -> str:
    """Return "; did you mean ...?" to append to a message about an unknown `word`, or "" if nothing is similar."""
    suggestions = lexicon.suggest(word) if lexicon.pack.has_part("paraphrases") else []
    return f"; did you mean {' or '.join(suggestions)}?" if suggestions else ""


def format_unknown_word(lexicon: lexsem.Lexicon, word: str) -> str:
    """Return the message for a `word` without results, with spelling suggestions."""
    return f"nothing for {word!r}{format_spelling_hint(lexicon, word)}"


def highlight_span(sentence: str, span: tuple[int, int]) -> str:
    """Return `sentence` with `span` in bold brackets. Control characters become spaces, to protect the terminal."""
    start, end = span
    text = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", sentence)
    highlighted = click.style(f"[{text[start:end]}]", bold=True)
    return f"{text[:start]}{highlighted}{text[end:]}".strip()


def format_example(sentence: str, span: tuple[int, int]) -> str:
    """Return an example sentence as a list item, indented to go under its sense."""
    return f"{_SENSE_INDENT}- {highlight_span(sentence, span)}"


def format_heading(word: str, pos: str = _UNKNOWN_POS) -> str:
    """Return `word` in bold, followed by the name of its part of speech if that is known."""
    heading = click.style(word, bold=True)
    return heading if pos == _UNKNOWN_POS else f"{heading} ({POS_NAMES[pos]})"


def format_paraphrases(word: str, paraphrases: list[lexsem.Paraphrase]) -> Iterator[str]:
    """Yield a heading, and a line with each paraphrase's score, text and relation."""
    yield format_heading(word, paraphrases[0].pos)
    text_width = max(len(paraphrase.text) for paraphrase in paraphrases)
    for paraphrase in paraphrases:
        yield f"  {paraphrase.score:.2f}  {paraphrase.text:{text_width}}  {paraphrase.relation or ''}".rstrip()


def format_senses(word: str, senses: list[lexsem.Sense]) -> Iterator[str]:
    """Yield a heading, and each sense with its example sentences."""
    yield format_heading(word, senses[0].pos)
    for sense_number, sense in enumerate(senses, 1):
        yield _format_sense(sense_number, sense)
        yield from _format_sense_examples(sense)


def format_entries(_word: str, entries: list[lexsem.Entry]) -> Iterator[str]:
    """Yield each entry's lemma, paraphrases and senses, with each sense's translations and example sentences."""
    for entry in entries:
        yield format_heading(entry.lemma, entry.pos)
        yield _wrap_items("  paraphrases: ", [paraphrase.text for paraphrase in entry.paraphrases])
        for sense_number, (sense, translations) in enumerate(zip(entry.senses, entry.translations, strict=True), 1):
            yield _format_sense(sense_number, sense)
            if translations:
                yield _format_translations(translations[:_MAX_TRANSLATION_COUNT])
            yield from _format_sense_examples(sense)
        yield ""


def _format_sense(sense_number: int, sense: lexsem.Sense) -> str:
    return _wrap_items(f"{sense_number:3}. {sense.weight:4.0%}  ", sense.words)


def _format_translations(translations: list[lexsem.Translation]) -> str:
    items = [f"{translation.text} ({translation.language})" for translation in translations]
    return click.style(_wrap_items(_SENSE_INDENT, items), dim=True)


def _format_sense_examples(sense: lexsem.Sense) -> Iterator[str]:
    return (format_example(example.sentence, example.span) for example in sense.examples)


def _wrap_items(prefix: str, items: list[str]) -> str:
    """Join `items` with commas after `prefix`, wrapped to the terminal's width with a hanging indent."""
    width = shutil.get_terminal_size(_FALLBACK_TERMINAL_SIZE).columns
    return textwrap.fill(
        ", ".join(items), width, initial_indent=prefix, subsequent_indent=" " * len(prefix), break_on_hyphens=False
    )
