"""Builds the graph of the paraphrases in a word's senses."""

import numpy as np

from lexsem.pack.tables.paraphrases import ParaphraseTable, round_decimals
from lexsem.pack.tables.ppdb_format import STRONG_SCORE
from lexsem.results import Graph, Link, Node
from lexsem.senses.finder import SenseFinder


def build_graph(finder: SenseFinder, word: str, pos: str | None) -> Graph | None:
    """Return the graph of `word`, or None if it has no senses.

    The nodes are ordered by sense. Two nodes are linked if either is a strong paraphrase of the other.
    """
    table = finder.lookup.table
    entry = finder.lookup.find_best_entry(word, pos)
    senses = finder.find_senses(word, pos)
    if entry is None or not senses:
        return None
    pairs = table.get_ranked_pairs(entry, table.default_relations)
    best_pair_by_lemma: dict[str, tuple[int, float]] = {}
    for paraphrase_entry, score in zip(pairs.entry.tolist(), round_decimals(pairs.score), strict=True):
        best_pair_by_lemma.setdefault(table.lemmas[paraphrase_entry], (paraphrase_entry, score))

    nodes: list[Node] = []
    node_index_by_entry = {}
    for sense_index, sense in enumerate(senses):
        for lemma in sense.words:
            paraphrase_entry, score = best_pair_by_lemma[lemma]
            node_index_by_entry[paraphrase_entry] = len(nodes)
            nodes.append(Node(lemma, score, sense_index))
    return Graph(table.lemmas[entry], table.get_pos(entry), nodes, _find_links(table, node_index_by_entry))


def _find_links(table: ParaphraseTable, node_index_by_entry: dict[int, int]) -> list[Link]:
    """Return a link for each strong paraphrase pair among the nodes, with the higher score of its two directions."""
    entries = list(node_index_by_entry)
    node_indices = list(node_index_by_entry.values())
    pairs = table.get_ranked_pairs(entries, table.default_relations)
    pairs = pairs.select_rows(np.isin(pairs.entry, entries) & (pairs.score >= STRONG_SCORE))
    score_by_endpoints: dict[tuple[int, ...], float] = {}
    for source_index, paraphrase_entry, score in zip(
        pairs.source_index.tolist(), pairs.entry.tolist(), round_decimals(pairs.score), strict=True
    ):
        endpoints = tuple(sorted((node_indices[source_index], node_index_by_entry[paraphrase_entry])))
        score_by_endpoints[endpoints] = max(score, score_by_endpoints.get(endpoints, 0))
    return [Link(lower, higher, score) for (lower, higher), score in sorted(score_by_endpoints.items())]
