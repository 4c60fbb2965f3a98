"""The tables and vectors that intensity is computed from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lexsem.intensity.jjgraph import JJGraph, build_jjgraph
from lexsem.pack.tables.adjectives import AdjectiveTable
from lexsem.pack.tables.antonyms import AntonymTable
from lexsem.pack.tables.lookup import Lookup
from lexsem.pack.tables.patterns import PatternTable
from lexsem.vectors.nearest import normalize_rows
from lexsem.vectors.space import Vectors


@dataclass(frozen=True, eq=False)
class IntensityResources:
    """The data that every source of evidence receives. `socal` is the user's list of signed word scores, or None."""

    adjectives: AdjectiveTable
    patterns: PatternTable
    antonyms: AntonymTable
    lookup: Lookup
    vectors: Vectors
    socal: dict[str, float] | None

    @cached_property
    def jjgraph(self) -> JJGraph:
        """The graph of the pack's adverb-adjective paraphrases, built on first use."""
        return build_jjgraph(self.lookup.table)

    @cached_property
    def unit_directions(self) -> np.ndarray:
        """The direction of each listed adjective, normalized to length 1."""
        return normalize_rows(self.adjectives.directions.astype(np.float32))

    def embed_words(self, words: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """Return the unit vectors of `words`: specialized (antonyms are far apart), and plain (they are close)."""
        specialized, plain, _ = self.vectors.compute_directions(self.vectors.vocabulary.find_rows_batch(words))
        return specialized, plain
