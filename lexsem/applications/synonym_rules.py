"""Formats synonyms as rules in Solr's syntax, which Elasticsearch and OpenSearch also read."""

import functools
import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from importlib import resources
from typing import NamedTuple
lazy import tomllib

from lexsem.pack.tables.lookup import Lookup
from lexsem.pack.tables.paraphrases import ParaphraseTable
from lexsem.substitution.realization import create_inflector
from lexsem.text.morphology import load_lemma_dictionary
from lexsem.text.pos import NOUN, VERB

# This excludes commas, "=>", "#" and bare punctuation, so no term needs escaping.
_TERM = re.compile(r"[^\W_]+(?:[ '-][^\W_]+)*")
_MIN_TERM_LENGTH = 2
_INFLECTION_TAGS_BY_POS = {NOUN: ("NNS",), VERB: ("VBZ", "VBD", "VBG")}


class EntrySynonyms(NamedTuple):
    """The synonyms to export for one entry of the paraphrase table."""

    entry: int
    use_count: int  # in the user's sample if there is one, or else in the pack's corpus
    senses: list[list[str]]  # the synonyms in each selected sense


def is_valid_term(text: str, is_english: bool) -> bool:
    """Return whether `text` may appear in a rule: it needs no escaping, and contains no excluded word."""
    if len(text) < _MIN_TERM_LENGTH or not _TERM.fullmatch(text):
        return False
    return not is_english or _load_excluded_words().isdisjoint(re.split("[ -]", text))


def format_one_way_rules(
    lookup: Lookup, synonyms: list[EntrySynonyms], sample_lemmas: set[str] | None
) -> Iterator[str]:
    """Yield rules such as "bug => bug, error". Among entries with the same form, the first in `synonyms` is used.

    A synonym that is not in `sample_lemmas` also gets a reverse rule, since a query may have it where the documents
    have the headword.
    """
    expansions: dict[str, list[str]] = {}
    reverse_expansions: defaultdict[str, list[str]] = defaultdict(list)
    for entry, _, senses in synonyms:
        lemmas = list(itertools.chain.from_iterable(senses))
        for headword, *synonym_forms in _inflect_terms(lookup, entry, lemmas):
            expansions.setdefault(headword, synonym_forms)
        for lemma in lemmas:
            if sample_lemmas is None or lemma in sample_lemmas:
                continue
            for headword, *synonym_forms in _inflect_terms(lookup, entry, [lemma]):
                left_term = synonym_forms[0] if synonym_forms else headword
                reverse_expansions[left_term].append(headword)
    for left_term, right_terms in (reverse_expansions | expansions).items():
        distinct_terms = dict.fromkeys([left_term, *right_terms])
        if len(distinct_terms) > 1:
            yield f"{left_term} => {', '.join(distinct_terms)}"


def format_two_way_rules(lookup: Lookup, synonyms: list[EntrySynonyms]) -> Iterator[str]:
    """Yield groups of equivalent terms, such as "bug, error", from the first sense of each entry.

    A term appears only in the first group that has it, since Lucene would merge all groups that share a term.
    """
    used_terms: set[str] = set()
    for entry, _, senses in synonyms:
        for terms in _inflect_terms(lookup, entry, senses[0]):
            unused_terms = [term for term in dict.fromkeys(terms) if term not in used_terms]
            if len(unused_terms) > 1 and terms[0] not in used_terms:
                used_terms.update(unused_terms)
                yield ", ".join(unused_terms)


def _inflect_terms(lookup: Lookup, entry: int, synonyms: list[str]) -> Iterator[list[str]]:
    """Yield the lemma of `entry` followed by `synonyms`, and then the same list in each attested inflection of `entry`.

    Invalid and unknown forms are omitted. No list is empty.
    """
    table = lookup.table
    headword = table.lemmas[entry]
    lemmas = [headword, *synonyms]
    yield lemmas
    if not lookup.is_english:
        return
    attested_forms = set(map(table.get_form_text, table.get_entry_forms(entry))) - {headword}
    for tag in _INFLECTION_TAGS_BY_POS.get(table.get_pos(entry), ()):
        inflect_lemma = create_inflector(table, tag)
        if inflect_lemma(headword) not in attested_forms:
            continue
        forms = map(inflect_lemma, lemmas)
        if terms := [form for form in forms if is_valid_term(form, is_english=True) and _is_known_form(table, form)]:
            yield terms


def _is_known_form(table: ParaphraseTable, form: str) -> bool:
    """Return whether the pack or the dictionary has `form`. The inflector also generates non-words: "trunkses"."""
    return bool(table.find_forms(form)) or all(word in load_lemma_dictionary() for word in form.split())


@functools.cache
def _load_excluded_words() -> frozenset[str]:
    word_groups = tomllib.loads(resources.read_text(__name__, "synonym_rules.toml"))
    return frozenset(itertools.chain.from_iterable(word_groups.values()))
