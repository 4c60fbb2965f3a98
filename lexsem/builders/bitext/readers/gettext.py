"""Reads gettext catalogues (.po). The messages are in English, unless the header says otherwise."""

import re

import polib

from lexsem.builders.bitext.readers.base import PairIterator, ReaderOptions, SentencePair, make_skipped_pair
from lexsem.builders.bitext.readers.language_detection import find_path_languages, make_missing_language_error
from lexsem.builders.bitext.readers.markup import strip_accelerator, strip_markup
from lexsem.errors import InputError
from lexsem.io.source import Source
from lexsem.text.languages import ENGLISH, normalize_language_code, recognize_language

_CLOSED_STRING = re.compile(r'"(?:[^"\\]|\\.)*"$')
_LOCALE_CODE = re.compile("[a-z]{2,3}($|[-_])")


def read_po(source: Source, options: ReaderOptions) -> PairIterator:
    """Yield each message with its translation, the side in `options.lang` first."""
    catalogue = _parse_catalogue(source)
    source_language = _get_header_language(catalogue, "X-Source-Language") or ENGLISH
    path_languages = [language for language in find_path_languages(source) if language != source_language]
    target_language = _get_header_language(catalogue, "Language") or next(iter(path_languages), None)
    if target_language is not None and options.lang not in (source_language, target_language):
        raise make_missing_language_error(source, [source_language, target_language])
    for entry in catalogue:
        if entry.obsolete or entry.fuzzy:
            yield make_skipped_pair("obsolete" if entry.obsolete else "fuzzy")
            continue
        for raw_message, raw_translation in _list_message_pairs(entry):
            message = strip_accelerator(strip_markup(raw_message))
            translation = strip_accelerator(strip_markup(raw_translation))
            if options.lang == source_language:
                yield SentencePair(message, translation, target_language or options.pivot)
            else:
                yield SentencePair(translation, message, source_language)


def _list_message_pairs(entry: polib.POEntry) -> list[tuple[str, str]]:
    """Return the (message, translation) of `entry` or, if it has plural forms, of its singular and its plural."""
    if not entry.msgstr_plural:
        return [(entry.msgid, entry.msgstr)]
    forms = [text for _, text in sorted(entry.msgstr_plural.items())]
    plural_form = forms[1] if len(forms) > 1 else forms[0]
    return [(entry.msgid, forms[0]), (entry.msgid_plural, plural_form)]


def _get_header_language(catalogue: polib.POFile, field: str) -> str | None:
    """Return the language in a header field, or None if the field is missing or holds no name or locale code."""
    value = catalogue.metadata.get(field, "")
    return normalize_language_code(value) if _LOCALE_CODE.match(value) else recognize_language(value)


def _parse_catalogue(source: Source) -> polib.POFile:
    """Parse a .po file with polib, and raise `InputError` for invalid syntax."""
    # polib would end a line at U+2028 or a form feed.
    lines = [" ".join(line.splitlines()) for line in source.read_lines()]
    # polib would accept an unclosed string, and drop its last character.
    for line_number, line in enumerate(map(str.strip, lines), 1):
        if line.startswith(("msg", '"')) and not _CLOSED_STRING.search(line):
            raise InputError(source, "a string is not closed; the file may be truncated", line_number)
    try:
        # The last line feed keeps polib from treating the text as a file name.
        return polib.pofile("\n".join(lines) + "\n", encoding="utf-8")
    except (OSError, ValueError) as error:
        match = re.search(r"\(line (\d+)\)", str(error))
        raise InputError(source, "this is not gettext syntax", int(match[1]) if match else None) from error
