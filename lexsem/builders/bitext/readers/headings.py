"""Parses the heading of a column of a bitext table into a language and a role."""

import re
from typing import NamedTuple

from lexsem.builders.bitext.readers.language_detection import MAX_CODE_LENGTH
from lexsem.text.languages import recognize_language

# The roles of a column.
SOURCE = "source"
TARGET = "target"
TEXT = "text"
METADATA = "metadata"

_WORDS_BY_ROLE = {  # in order of precedence: "Translated by" is metadata, and "Source text" the source
    METADATA: """id ids uuid guid no nr num number key index idx note notes comment comments remark remarks context
        category attribution license licence score status mt lang language languages locale by translator translators
        reviewer reviewers proofreader editor author owner vendor agency checker approver user username email date
        timestamp time file filename path url link domain quality rating confidence count length chars characters
        wordcount limit code type tag tags gender back backtranslation pronunciation transliteration audio""",
    SOURCE: "source src original msgid",
    TARGET: "target tgt trg translation translations translated foreign msgstr",
    TEXT: "text texts sentence sentences segment segments string strings phrase phrases word words term terms",
}
_WORD_SETS_BY_ROLE = {role: frozenset(words.split()) for role, words in _WORDS_BY_ROLE.items()}
_ROLE_WORDS = frozenset().union(*_WORD_SETS_BY_ROLE.values())
# These name a variety of a language, or link two words, and so leave the meaning of a heading as it is.
_NEUTRAL_WORDS = frozenset(
    """in into to the american australian austrian belgian brazilian british canadian castilian european latin mexican
    swiss simplified traditional modern standard america australia austria belgium brazil canada china france germany
    italy japan mexico portugal spain switzerland taiwan united states kingdom latam hans hant latn cyrl""".split()
)
# Language codes that are also common headings: identifier, number, category, source and target language, nota bene.
_AMBIGUOUS_CODES = frozenset("id no sr cat sl tl nb ps lit tel est fin ms ml".split())
_WORD = re.compile(r"[^\W\d_]+")
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])")
# As in title_fr, title.fr-CA, Title FR and Title (fr).
_CODE_SUFFIX = re.compile(
    r"(?:(?<=\w)[_.]|\s[(\[]|(?<=[a-z]) (?=[A-Z]{2}))(?P<code>[A-Za-z]{2,3})(?:[-_][A-Z]{2})?[)\]]?$"
)


class Heading(NamedTuple):
    """A parsed heading. `qualifiers` are the unrecognised words, such as "description" in "English description".

    `is_code` says that the language is given by a code, and `is_ambiguous` that the code is also an ordinary heading.
    """

    language: str | None = None
    role: str | None = None
    qualifiers: frozenset[str] = frozenset()
    is_code: bool = False
    is_ambiguous: bool = False

    @property
    def is_recognized(self) -> bool:
        """Whether the heading names a language or a role."""
        return bool(self.language or self.role)


def parse_heading(title: str) -> Heading:
    """Return the language and the role that one cell of a header gives its column."""
    words = _WORD.findall(_CAMEL_CASE_BOUNDARY.sub(" ", title).lower())
    if len(words) == 1 and words[0] in _AMBIGUOUS_CODES and (language := recognize_language(words[0])):
        return Heading(language, is_code=True, is_ambiguous=True)
    role = next((role for role, role_words in _WORD_SETS_BY_ROLE.items() if role_words.intersection(words)), None)
    non_role_words = [word for word in words if word not in _ROLE_WORDS]
    if role == METADATA:
        return Heading(None, METADATA, frozenset(non_role_words))

    # A language name, as in "English description".
    long_words = [word for word in non_role_words if len(word) > MAX_CODE_LENGTH]
    if language_names := [word for word in long_words if recognize_language(word)]:
        qualifiers = frozenset(long_words).difference(language_names, _NEUTRAL_WORDS)
        return Heading(recognize_language(language_names[-1]), role, qualifiers)

    # A language tag, as in "fr-CA" and "source_en".
    if language := recognize_language(title) or recognize_language("-".join(non_role_words)):
        # Any four letters pass as a script, as in zh-Hans, so the "desc" of "fr_desc" is still a qualifier.
        qualifiers = frozenset(word for word in non_role_words[1:] if len(word) > MAX_CODE_LENGTH)
        return Heading(language, role, qualifiers - _NEUTRAL_WORDS, is_code=True)

    # A language code at the end, as in "title_fr".
    qualifiers = frozenset(non_role_words) - _NEUTRAL_WORDS
    suffix = _CODE_SUFFIX.search(title)
    if suffix and suffix["code"].lower() not in _AMBIGUOUS_CODES and (language := recognize_language(suffix["code"])):
        return Heading(language, role, qualifiers.difference(_WORD.findall(suffix[0].lower())), is_code=True)
    return Heading(None, role, qualifiers)
