"""Normalises the language codes, tags and names that occur in file names, table headers and TMX."""

import functools
import re

lazy import langcodes

from lexsem.errors import UsageError
from lexsem.text.data_files import load_data_file

ENGLISH = "en"

# A tag or name may end in a gettext modifier or a remark: "sr@latin", "French (Canada)".
_ANNOTATED_TAG = re.compile(r"(?P<tag>[\w-]+)(?:@\w+)?(?: *\(.*\))?")
_SUBTAG_SEPARATOR = re.compile("[-_]")
_THREE_LETTER_CODE = re.compile("[a-z]{3}")
_UNLISTED_CODE = re.compile("[a-z]{1,20}")


@functools.lru_cache(maxsize=1024)  # the TMX reader calls it for every segment
def recognize_language(name: str) -> str | None:
    """Return the code of the language that `name` denotes, or None if `languages.toml` lists no such language.

    The code has no region or script: "es-419", "spa" and "Spanish" all give "es".
    """
    match = _ANNOTATED_TAG.fullmatch(name.strip().lower())
    if not match:
        return None
    language, *subtags = _SUBTAG_SEPARATOR.split(match["tag"])
    code = _find_listed_code(language)
    return code if code and all(map(_is_region_or_script, subtags)) else None


def normalize_language_code(name: str) -> str:
    """Return the code for a `name` that is known to denote a language. An unlisted language keeps its first subtag."""
    code = recognize_language(name) or _SUBTAG_SEPARATOR.split(name.strip().lower())[0]
    if not _UNLISTED_CODE.fullmatch(code):
        raise UsageError(f"{name!r} is not a language code such as fr or pt-BR")
    return code


def _find_listed_code(language: str) -> str | None:
    """Return the code of the listed language that has the lower-case name or code `language`."""
    if language in load_data_file("languages.toml")["ignored_codes"]:
        return None
    code_by_alias = _build_alias_table()
    if language in code_by_alias:
        return code_by_alias[language]
    if not _THREE_LETTER_CODE.fullmatch(language):
        return None
    # The dominant variety of a macrolanguage stands for it: "cmn" (Mandarin) gives "zh".
    macrolanguage = langcodes.Language.get(language, normalize=False).prefer_macrolanguage()
    return code_by_alias.get(str(macrolanguage))


@functools.cache
def _build_alias_table() -> dict[str, str]:
    """Map the names, terminology codes ("deu") and bibliographic codes ("ger") of the listed languages to their codes.

    langcodes' own normalisation is off: it would read the word "in" as Indonesian, and replace "tl" by "fil".
    """
    languages = load_data_file("languages.toml")
    code_by_alias = {name: code for code, names in languages["names"].items() for name in names}
    reported_codes = {code: code for code in languages["names"]} | languages["merged_codes"]
    for code, reported_code in reported_codes.items():
        language = langcodes.Language.get(code, normalize=False)
        for alias in (code, language.to_alpha3(variant="T"), language.to_alpha3(variant="B")):
            code_by_alias[alias] = reported_code
    return code_by_alias


def _is_region_or_script(subtag: str) -> bool:
    """Return whether `subtag` has the form of a BCP 47 region ("br", "419") or script ("hans").

    Variants are rejected, since any word of five to eight letters has their form, as in the header "no_items".
    """
    try:
        language = langcodes.Language.get(f"und-{subtag}", normalize=False)
    except langcodes.LanguageTagError:
        return False
    return bool(language.territory or language.script)
