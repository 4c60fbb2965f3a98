"""Reads the antonyms part. It identifies its entries by lemma string, so that any pack can borrow it."""

import numpy as np

from lexsem.kernels.arrays import gather_ranges
from lexsem.pack import Part
from lexsem.text.pos import COARSE_TAGS

AntonymLink = tuple[str, str, str]  # two lemmas and their part of speech


class AntonymTable:
    """The antonyms of entry k are the entries `opposite[entry_links[k]:entry_links[k + 1]]`."""

    def __init__(self, part: Part) -> None:
        self.part = part
        self._lemmas = part.get_strings("lemmas")

    def get_antonyms(self, lemma: str, pos: str | None) -> set[str]:
        """Return the antonyms of `lemma`, under every part of speech if `pos` is None."""
        offsets = self.part["entry_links"].data
        antonym_entries = self.part["opposite"].data
        return {
            self._lemmas[antonym_entry]
            for entry in self._find_entries(lemma, pos)
            for antonym_entry in antonym_entries[offsets[entry] : offsets[entry + 1]]
        }

    def find_antonym_sharers(self, lemma: str, pos: str) -> dict[str, float]:
        """Return the lemmas that share antonyms with `lemma`, each with the cosine similarity of the antonym sets."""
        offsets = self.part["entry_links"]
        linked_entries = self.part["opposite"]
        antonym_links, _ = gather_ranges(offsets, np.array(self._find_entries(lemma, pos), int))
        antonyms = linked_entries[antonym_links]
        sharer_links, _ = gather_ranges(offsets, antonyms)
        sharers, shared_counts = np.unique(linked_entries[sharer_links].astype(int), return_counts=True)
        antonym_counts = offsets[sharers + 1] - offsets[sharers]
        cosines = shared_counts / np.sqrt(antonym_counts * float(len(antonyms)))
        return dict(zip(map(self._lemmas.__getitem__, sharers.tolist()), cosines.tolist(), strict=True))

    def list_links(self) -> list[AntonymLink]:
        """Return every pair of antonyms once, although each is stored in both directions."""
        lemmas = self._lemmas.tolist()
        pos_codes = self.part["entry_pos"].tolist()
        link_counts = np.diff(self.part["entry_links"]).astype(int)
        sources = np.repeat(np.arange(len(lemmas)), link_counts).tolist()
        return [
            (lemmas[source], lemmas[target], COARSE_TAGS[pos_codes[source]])
            for source, target in zip(sources, self.part["opposite"].tolist(), strict=True)
            if source < target
        ]

    def _find_entries(self, lemma: str, pos: str | None) -> list[int]:
        return [
            entry
            for entry in self._lemmas.find_indices(lemma)
            if pos is None or pos == COARSE_TAGS[self.part["entry_pos"].data[entry]]
        ]
