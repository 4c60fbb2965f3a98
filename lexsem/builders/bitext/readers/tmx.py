"""Reads translation memories in TMX 1.1 to 1.4."""

from collections.abc import Iterator
from contextlib import suppress
from xml.etree import ElementTree
from xml.parsers.expat import ErrorString

from lexsem.builders.bitext.readers.base import PairIterator, ReaderOptions, SentencePair, make_skipped_pair
from lexsem.builders.bitext.readers.language_detection import make_missing_language_error
from lexsem.builders.bitext.readers.markup import strip_markup
from lexsem.errors import InputError, UsageError
from lexsem.io.source import Source
from lexsem.text.languages import normalize_language_code

_XML_LANG_ATTRIBUTE = "{http://www.w3.org/XML/1998/namespace}lang"
_NATIVE_CODE_ELEMENTS = {"bpt", "ept", "it", "ph", "ut"}  # these hold the markup of the original document, not text


def read_tmx(source: Source, options: ReaderOptions) -> PairIterator:
    """Yield the text in `options.lang` of each translation unit, paired with each of the unit's other languages."""
    file_languages: set[str] = set()
    for unit in _iterate_units(source):
        segments = [
            (_get_variant_language(source, variant), strip_markup(_extract_text(segment)))
            for variant in unit.iterfind("{*}tuv")
            for segment in variant.iterfind("{*}seg")
        ]
        file_languages.update(language for language, _ in segments)
        text = next((segment for language, segment in segments if language == options.lang), "")
        pairs = [SentencePair(text, segment, language) for language, segment in segments if language != options.lang]
        yield from pairs or [make_skipped_pair("with an empty side")]
    if file_languages and options.lang not in file_languages:
        raise make_missing_language_error(source, sorted(file_languages))


def is_tmx(source: Source) -> bool:
    """Return whether the root element of an XML file is <tmx>. It is False if the start cannot be parsed."""
    with source.open() as stream, suppress(ElementTree.ParseError, ValueError, LookupError):
        _, root = next(ElementTree.iterparse(stream, ["start"]))
        return _get_local_name(root) == "tmx"
    return False


def _iterate_units(source: Source) -> Iterator[ElementTree.Element]:
    """Yield each <tu> element, and then remove it from the tree, so that memory use stays constant."""
    parser: ElementTree.XMLPullParser = ElementTree.XMLPullParser(["start", "end"])
    body = None
    try:
        for chunk in source.read_chunks():  # as bytes, since XML declares its own encoding
            parser.feed(chunk)
            for event, element in parser.read_events():  # type: ignore[misc]
                assert isinstance(element, ElementTree.Element)
                name = _get_local_name(element)
                if event == "start" and name == "body":
                    body = element
                elif event == "end" and name == "tu" and body is not None:
                    yield element
                    body.clear()
        parser.close()
    except ElementTree.ParseError as error:
        line_number, _ = error.position
        raise InputError(source, f"malformed or truncated XML: {ErrorString(error.code)}", line_number) from error
    except (ValueError, LookupError) as error:
        raise InputError(source, f"{error}; save the file as UTF-8") from error


def _get_variant_language(source: Source, variant: ElementTree.Element) -> str:
    """Return the language of a <tuv> element. TMX 1.1 names the attribute `lang`, and later versions `xml:lang`."""
    try:
        return normalize_language_code(variant.get(_XML_LANG_ATTRIBUTE) or variant.get("lang") or "")
    except UsageError as error:
        raise InputError(source, f"a <tuv> has no usable xml:lang: {error}") from None


def _extract_text(element: ElementTree.Element) -> str:
    """Return the text of `element` and its descendants, without the markup of the original document."""
    parts = [element.text or ""]
    for child in element:
        name = _get_local_name(child)
        # A placeholder stands for a line break or a value, so it separates words. Paired tags may lie within a word.
        if name == "ph":
            parts.append(" ")
        elif name not in _NATIVE_CODE_ELEMENTS:
            parts.append(_extract_text(child))
        parts.append(child.tail or "")
    return "".join(parts)


def _get_local_name(element: ElementTree.Element) -> str:
    """Return the tag of `element` without its namespace."""
    return element.tag.rpartition("}")[2]
