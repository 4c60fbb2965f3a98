"""Lemmatises and inflects English words and phrases, using lemminflect's dictionary."""

import functools
import gzip
import importlib.util
import re
from pathlib import Path

lazy import lemminflect

from lexsem.errors import UsageError
from lexsem.text.data_files import load_data_file
from lexsem.text.pos import ADJECTIVE, ADVERB, NOUN, OTHER, VERB, parse_coarse_pos

_UNIVERSAL_TAG_BY_POS = {NOUN: "NOUN", VERB: "VERB", ADJECTIVE: "ADJ", ADVERB: "ADV"}
_BASE_TAG_BY_POS = {NOUN: "NN", VERB: "VB", ADJECTIVE: "JJ", ADVERB: "RB"}
_BASE_TAGS = frozenset({"NN", "NNP", "VB", "VBP", "JJ", "RB"})
_INFLECTED_TAGS = frozenset({"NNS", "NNPS", "VBD", "VBG", "VBN", "VBZ", "JJR", "JJS", "RBR", "RBS"})
_CONTENT_TAGS = _BASE_TAGS | _INFLECTED_TAGS

# lemminflect's files name a part of speech by a category, and list the forms of a lemma in these orders.
_UNIVERSAL_TAG_BY_CATEGORY = {"noun": "NOUN", "verb": "VERB", "adj": "ADJ", "adv": "ADV", "aux": "AUX", "modal": "AUX"}
_PARADIGM_TAGS = {"noun": ["NNS"], "verb": ["VBD", "VBN", "VBG", "VBZ"], "adj": ["JJR", "JJS"], "adv": ["RBR", "RBS"]}
_PARADIGM_COLUMN_BY_TAG = {
    tag: (category, column) for category, tags in _PARADIGM_TAGS.items() for column, tag in enumerate(tags)
}

_EXCEPTIONS = load_data_file("exceptions.toml")["morphology"]
PREPOSITIONS: frozenset[str] = frozenset(_EXCEPTIONS["prepositions"])
PREVERBAL_WORDS: frozenset[str] = frozenset(_EXCEPTIONS["preverbal_words"])
_INTENSIFIERS: frozenset[str] = frozenset(_EXCEPTIONS["intensifiers"])
_PREFERRED_LEMMAS: dict[str, dict[str, str]] = {
    pos: _EXCEPTIONS["preferred_lemmas"][pos] | {word: word for word in words}
    for pos, words in _EXCEPTIONS["uninflected_words"].items()
}

# Suffix patterns and their replacements, for words that the dictionary lacks. The first rule that matches applies.
_S_RULES = [
    (re.compile(r"(?<=..)ies$"), "y"),
    (re.compile(r"(?<=ss|sh|ch|.x|zz)es$"), ""),
    (re.compile(r"(?<=..[^sui'])s$"), ""),
]
_PARTICIPLE_RULES = [
    (re.compile(r"(?<=..)ied$"), "y"),
    (re.compile(r"(?<=..)([bdgmnprt])\1(ed|ing)$"), r"\1"),
    (re.compile(r"(?<=.)(i[sz]|[^aeo]at|[^aeiourl]l|[cuv]|[dr]g|[^aeiou][aiou][bdkmps])(ed|ing)$"), r"\1e"),
    (re.compile(r"(?<=...)(ed|ing)$"), ""),
]
_SUFFIX_RULES_BY_POS = {NOUN: _S_RULES, VERB: _S_RULES + _PARTICIPLE_RULES}
_REGULAR_SUFFIXES = ("s", "ed", "ing")

_parse_pos_cached = functools.cache(parse_coarse_pos)


def lemmatize(text: str, tag: str) -> str:
    """Return the lower-case dictionary form of an English word or phrase.

    Parameters
    ----------
    text : str
        A word, or a phrase with single spaces. Only the head word of a phrase is lemmatised.
    tag : str
        A coarse, Universal or Penn tag. A Penn tag distinguishes homographs such as the two verbs "saw".

    Returns
    -------
    str
        The lemma. Unless `tag` is that of a noun, verb, adjective or adverb, it is `text` in lower case.

    Raises
    ------
    UsageError
        If `tag` is unknown.

    Examples
    --------
    >>> from lexsem.text import lemmatize
    >>> lemmatize("Thrown into jail", "v")
    'throw into jail'
    >>> lemmatize("saw", "VBD"), lemmatize("saw", "VB")
    ('see', 'saw')
    """
    pos = _parse_pos_cached(tag)
    text = text.lower()
    if pos == OTHER:
        return text
    if " " not in text:
        return _lemmatize_word(text, pos, tag)
    words = text.split(" ")
    head_index = find_head_index(words, pos)
    words[head_index] = _lemmatize_word(words[head_index], pos, tag)
    return " ".join(words)


def inflect(lemma: str, tag: str) -> str:
    """Return the form of an English word or phrase that a Penn tag names.

    Parameters
    ----------
    lemma : str
        A word or phrase. Only its head word is inflected; if that is already inflected, it is lemmatised first.
    tag : str
        A Penn tag, such as "NNS", "VBD" or "JJR". A coarse or Universal tag gives the base form.

    Returns
    -------
    str
        The inflected form. An adjective or adverb with no listed comparative or superlative takes "more" or "most".

    Raises
    ------
    UsageError
        If `tag` is unknown, or `lemma` is blank.

    Examples
    --------
    >>> from lexsem.text import inflect
    >>> inflect("give up", "VBD"), inflect("beautiful", "JJR"), inflect("point of view", "NNS")
    ('gave up', 'more beautiful', 'points of view')
    """
    pos = parse_coarse_pos(tag)
    words = lemma.split()
    tag = tag.strip().upper()
    if not words:
        raise UsageError("lemma is blank: there is no word to inflect")
    if pos == OTHER:
        return lemma
    head_index = find_head_index(words, pos)
    lowercase_head = words[head_index].lower()
    head_lemma = _lemmatize_word(lowercase_head, pos, _BASE_TAG_BY_POS[pos])
    if head_lemma != lowercase_head:  # otherwise the head keeps its case
        words[head_index] = head_lemma
    if head_lemma == "be" and tag == "VBP":
        words[head_index] = "are"
    if tag not in _INFLECTED_TAGS:
        return " ".join(words)
    if pos in (ADJECTIVE, ADVERB):
        return _inflect_for_degree(words, tag)
    prefix, head, suffix = _split_compound(words[head_index], pos)
    forms = _find_inflections(head, tag.replace("NNP", "NN"), allow_unlisted=True)
    words[head_index] = prefix + (forms[0] if forms else head) + suffix
    return " ".join(words)


def may_be_inflected(text: str) -> bool:
    """Return False only if `lemmatize` would return `text` unchanged for every tag."""
    if not text.isalpha() or not text.islower():
        return True
    return text.endswith(_REGULAR_SUFFIXES) or text in _collect_irregular_forms()


def is_known_non_verb(word: str) -> bool:
    """Return whether the dictionary lists `word`, but not as a verb.

    A tagging error may put "discovery" among the verbs, but it must not get a past tense.
    """
    lemmas_by_tag = load_lemma_dictionary().get(word)
    return lemmas_by_tag is not None and "VERB" not in lemmas_by_tag and "AUX" not in lemmas_by_tag


def detect_inflection(text: str, lemma: str, pos: str, tag: str) -> str | None:
    """Return the Penn tag that inflects `lemma` to `text`, or None for a base form. `tag` is the predicted tag."""
    tag_matches_pos = tag in _CONTENT_TAGS and _parse_pos_cached(tag) == pos
    if tag_matches_pos and tag in ("VBP", "NNP"):
        return tag
    if pos == OTHER or text == lemma:
        return tag if tag_matches_pos and _is_unmarked_inflection(text, lemma, tag) else None
    if tag_matches_pos and tag in _INFLECTED_TAGS:
        return tag
    if pos == NOUN:
        return "NNS" if lemmatize(text, "NNS") == lemma else None
    words = text.split(" ")
    head = words[find_head_index(words, pos)]
    if pos == VERB:
        if head.endswith("ing"):
            return "VBG"
        if head.endswith("s"):
            return "VBZ"
        return "VBD" if tag_matches_pos else "VBN"
    if lemmatize(text, pos) != lemma:
        return None
    return _BASE_TAG_BY_POS[pos] + ("S" if head.endswith("st") else "R")


def detect_degree(adjective: str) -> tuple[str, int]:
    """Return the lemma of `adjective`, and its degree: 0 if positive, 1 if comparative, 2 if superlative."""
    lemma = lemmatize(adjective, ADJECTIVE)
    if lemma != adjective:
        if adjective.endswith(("er", "worse")):
            return lemma, 1
        if adjective.endswith("st"):
            return lemma, 2
    return lemma, 0


def find_head_index(words: list[str], pos: str) -> int:
    """Return the index of the word that inflects: the verb of a verb phrase, or else the last before a preposition."""
    if pos == VERB:
        return next((index for index, word in enumerate(words) if not _is_preverbal(word)), 0)
    return next((index for index, next_word in enumerate(words[1:]) if next_word in PREPOSITIONS), len(words) - 1)


@functools.cache
def load_lemma_dictionary() -> dict[str, dict[str, tuple[str, ...]]]:
    """Return the lemmas of each form, by Universal tag: `dictionary["saw"]["VERB"]` is `("see", "saw")`.

    It reads lemminflect's file directly, since lemminflect's look-up copies on every call, and importing lemminflect
    loads spaCy if that is installed.
    """
    cells = iter(_read_lemminflect_file("lemma_lu.csv.gz").replace("\n", ",").split(","))
    dictionary: dict[str, dict[str, tuple[str, ...]]] = {}
    for form, category, lemmas in zip(cells, cells, cells, strict=False):
        dictionary.setdefault(form, {})[_UNIVERSAL_TAG_BY_CATEGORY[category]] = tuple(lemmas.split("/"))
    return dictionary


@functools.cache
def _load_paradigms() -> dict[str, str]:
    """Map "lemma,category" to its comma-separated forms, except where lemminflect overrides its own table."""
    overridden_lemmas = {line.partition(",")[0] for line in _read_lemminflect_file("infl_overrides.csv").splitlines()}
    overridden_lemmas.update(_EXCEPTIONS["auxiliaries"])
    rows = (line.split(",", 2) for line in _read_lemminflect_file("infl_lu.csv.gz").splitlines())
    return {f"{lemma},{category}": forms for lemma, category, forms in rows if lemma not in overridden_lemmas}


def _read_lemminflect_file(name: str) -> str:
    """Return the text of one of lemminflect's resource files, without importing the package."""
    module_spec = importlib.util.find_spec("lemminflect")
    assert module_spec
    assert module_spec.origin
    data = Path(module_spec.origin).with_name("resources").joinpath(name).read_bytes()
    return (gzip.decompress(data) if name.endswith(".gz") else data).decode()


@functools.cache
def _collect_irregular_forms() -> set[str]:
    """Return the forms that may differ from their lemma although they have no regular suffix."""
    forms = set[str]().union(*_PREFERRED_LEMMAS.values())
    for form, lemmas_by_tag in load_lemma_dictionary().items():
        if form.endswith(_REGULAR_SUFFIXES):
            continue
        for lemmas in lemmas_by_tag.values():
            if lemmas != (form,):
                forms.add(form)
    return forms


def _lemmatize_word(word: str, pos: str, tag: str) -> str:
    """Return the lemma of a lower-case word: from the exceptions, or else the dictionary, or else the suffix rules."""
    if tag == "NNP":
        return word
    if word in _PREFERRED_LEMMAS[pos]:
        return _PREFERRED_LEMMAS[pos][word]
    lemmas_by_tag = load_lemma_dictionary().get(word)
    if lemmas_by_tag and (lemmas := lemmas_by_tag.get(_UNIVERSAL_TAG_BY_POS[pos])):
        if len(lemmas) > 1:
            if tag in _BASE_TAGS and word in lemmas:
                return word
            # An inflected form is not its own lemma, except for nouns such as "data".
            if lemmas[0] == word and tag in _INFLECTED_TAGS and pos != NOUN:
                return lemmas[1]
        return lemmas[0]
    if tag in _BASE_TAGS or pos not in _SUFFIX_RULES_BY_POS:
        return word
    if "-" in word:
        prefix, head, suffix = _split_compound(word, pos)
        return prefix + _lemmatize_word(head, pos, tag) + suffix
    if word.endswith(_REGULAR_SUFFIXES):
        for pattern, replacement in _SUFFIX_RULES_BY_POS[pos]:
            if pattern.search(word):
                return pattern.sub(replacement, word)
    return word


def _is_unmarked_inflection(text: str, lemma: str, tag: str) -> bool:
    """Return whether `text` is inflected although it equals its lemma, like the past "put" or the plural "people"."""
    return tag in ("NNS", "NNPS") or (tag in ("VBD", "VBN") and inflect(lemma, tag) == text)


def _is_preverbal(word: str) -> bool:
    """Return whether `word` is "to" or an adverb, which may precede the verb of a verb phrase."""
    return word in PREVERBAL_WORDS or (word.endswith("ly") and "VERB" not in load_lemma_dictionary().get(word, ()))


def _split_compound(word: str, pos: str) -> tuple[str, str, str]:
    """Split a compound into a prefix, the part that inflects and a suffix: co-WROTE, MOTHERS-in-law, check-INS."""
    parts = word.split("-")
    head_index = find_head_index(parts, pos) if pos == NOUN and len(parts) > 2 else len(parts) - 1
    prefix = "-".join([*parts[:head_index], ""])
    suffix = "-".join(["", *parts[head_index + 1 :]])
    return prefix, parts[head_index], suffix


def _inflect_for_degree(words: list[str], tag: str) -> str:
    """Return the comparative (`tag` JJR or RBR) or superlative (JJS or RBS) of an adjective or adverb phrase."""
    is_comparative = tag.endswith("R")
    if len(words) > 1 and words[0] in _INTENSIFIERS:
        inflected = _inflect_for_degree(words[1:], tag)
        return f"much {inflected}" if is_comparative else inflected
    # Only listed forms are used, since lemminflect's rules produce "beautifuler".
    if len(words) == 1 and (forms := _find_inflections(words[0], tag, allow_unlisted=False)):
        return forms[0]
    return " ".join(["more" if is_comparative else "most", *words])


def _find_inflections(lemma: str, tag: str, allow_unlisted: bool) -> tuple[str, ...]:
    """Return the forms of `lemma` for a Penn tag. With `allow_unlisted`, an unknown word is inflected by rule.

    The result is that of `lemminflect.getInflection`, which is only the fallback: it copies a paradigm on every call,
    which takes far longer than reading the table.
    """
    category, column = _PARADIGM_COLUMN_BY_TAG[tag]
    paradigm = _load_paradigms().get(f"{lemma},{category}", "").split(",") if lemma.islower() else []
    if any(paradigm[column:]):
        spellings = paradigm[column]
        if not spellings and tag == "VBN":  # a regular participle is listed only as the past tense, in column 0
            spellings = paradigm[0]
        if spellings:
            return tuple(spellings.lower().split("/"))
    return lemminflect.getInflection(lemma, tag, inflect_oov=allow_unlisted) if lemma else ()
