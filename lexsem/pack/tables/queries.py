"""Word queries that are answered directly from a pack's tables."""

from collections.abc import Iterable

from lexsem.pack.tables.lookup import Lookup
from lexsem.pack.tables.ppdb_format import parse_relation_codes
from lexsem.pack.tables.translations import TranslationTable
from lexsem.results import Paraphrase, Rule, Translation


def find_paraphrases(
    lookup: Lookup, word: str, pos: str | None, limit: slice, relations: str | Iterable[str] | None, lemmas: bool
) -> list[Paraphrase]:
    """Return the paraphrases of the lemma of `word` or, without `lemmas`, of this exact form, best first."""
    table = lookup.table
    relation_codes = table.default_relations if relations is None else parse_relation_codes(relations)
    if not lemmas:
        return table.list_form_paraphrases(lookup.find_forms(word, pos), relation_codes)[limit]
    entry = lookup.find_best_entry(word, pos)
    return [] if entry is None else table.list_paraphrases(entry, relation_codes, limit)


def find_rules(lookup: Lookup, phrase: str, pos: str | None) -> list[Rule]:
    """Return the stored rules of the exact form `phrase`, best first."""
    forms = lookup.find_forms(phrase, pos)
    rules = [rule for form in forms for rule in lookup.table.iterate_rules(form, form + 1)]
    return sorted(rules, key=lambda rule: -rule.score)


def find_translations(
    translations: TranslationTable, lookup: Lookup, word: str, pos: str | None, limit: slice
) -> list[Translation]:
    """Return the translations of the lemma of `word`, most frequent first."""
    entry = lookup.find_best_entry(word, pos)
    if entry is None:
        return []
    rows = translations.get_rows([lookup.table.lemmas[entry]], lookup.table.get_pos(entry))
    return translations.list_translations(rows.pivot[limit], rows.counts[limit])
