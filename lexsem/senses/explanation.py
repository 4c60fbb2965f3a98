"""Assembles a pack's data about a word: paraphrases, senses, translations and examples."""

from collections.abc import Callable
from typing import NamedTuple

from lexsem.results import Entry, Sense
from lexsem.senses.finder import SenseFinder


class Explainer(NamedTuple):
    """Builds the entries that `Lexicon.explain` returns.

    `add_examples` maps a lemma, its senses and an example count to senses with examples. It is None if the pack
    stores no sentences.
    """

    sense_finder: SenseFinder
    add_examples: Callable[[str, list[Sense], int], list[Sense]] | None

    def explain_word(self, word: str, pos: str | None, limit: slice, example_count: int) -> list[Entry]:
        """Return an `Entry` for each reading of `word` that has senses. `limit` selects its paraphrases."""
        lookup = self.sense_finder.lookup
        table = lookup.table
        results = []
        for entry in lookup.find_readings(word, pos):
            clusters = self.sense_finder.find_entry_senses(entry)
            if not clusters:
                continue
            lemma = table.lemmas[entry]
            senses = [cluster.sense for cluster in clusters]
            if example_count and self.add_examples:
                senses = self.add_examples(lemma, senses, example_count)
            paraphrases = table.list_paraphrases(entry, table.default_relations, limit)
            translations = self.sense_finder.get_sense_translations(entry, clusters)
            results.append(Entry(lemma, table.get_pos(entry), paraphrases, senses, translations))
        return results
