"""Removes the markup, format placeholders and accelerator marks of localised strings."""

import html
import re

_HTML_TAG = re.compile(r"</?(?P<name>[A-Za-z][\w:-]*)(?:\s[^<>]*)?/?>")
_WORD_SEPARATING_TAGS = {"br", "p", "li", "div", "td"}
_FORMAT_PLACEHOLDER = re.compile(
    r"(?<!\d)%(?:(?:\d+\$|\(\w+\))?[-#0+]?\d*(?:\.\d+)?[lhz]{0,2}[sdiufgcx]\b|@|\d\b)|\$?\{+ ?[\w.:!]* ?\}+"
)
_ACCELERATOR_MARK = re.compile(r"(?<!\w)[_&](?=[^\W_])(?!\w+;)|(?<=\w)[_&](?=[a-z]+\b(?!;))")
_MAX_LABEL_WORD_COUNT = 4


def strip_markup(text: str) -> str:
    """Remove the HTML tags from `text`, and replace its format placeholders (%s, {name}) by spaces."""
    if "<" in text:
        text = html.unescape(_HTML_TAG.sub(_get_tag_replacement, text))
    return _FORMAT_PLACEHOLDER.sub(" ", text)


def _get_tag_replacement(match: re.Match[str]) -> str:
    return " " if match["name"].lower() in _WORD_SEPARATING_TAGS else ""


def strip_accelerator(text: str) -> str:
    """Remove the mark of the accelerator key from a short, capitalised menu label that has just one: _Open, Sa&ve."""
    label, mark_count = _ACCELERATOR_MARK.subn("", text)
    if mark_count == 1 and label[0].isupper() and len(label.split()) <= _MAX_LABEL_WORD_COUNT:
        return label
    return text
