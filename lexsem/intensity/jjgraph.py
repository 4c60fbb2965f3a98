"""JJGraph (Cocos et al. 2018): an edge u -> v labelled r for each paraphrase `r u <-> v` whose r intensifies."""

import functools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

lazy import networkx

from lexsem.errors import UsageError
from lexsem.intensity.adverbs import compute_score_pp, fit_adverb_weights
from lexsem.intensity.word_lists import QUANTIFIERS
from lexsem.io import StrPath
from lexsem.pack.tables.paraphrases import ParaphraseTable
from lexsem.text.pos import ADJECTIVE
lazy from lexsem.io.outputs import open_atomic
lazy from lexsem.text.morphology import detect_degree, load_lemma_dictionary

DEFAULT_MIN_EDGE_COUNT = 10
_MAX_ADVERB_WORD_COUNT = 3


class Edge(NamedTuple):
    """The paraphrase `adverb weaker <-> stronger`."""

    adverb: str
    weaker: str
    stronger: str

    def __str__(self) -> str:
        return f"{self.adverb} {self.weaker} <-> {self.stronger}"

    @property
    def pair(self) -> tuple[str, str]:
        """The weaker adjective and the stronger one."""
        return self.weaker, self.stronger


class JJGraph:
    """A directed multigraph of adjectives, whose edges are labelled with intensifying adverbs.

    The paraphrase "very good" <-> "great" is an edge from "good" to "great" with the label "very".
    `Lexicon.jjgraph` is the graph of a pack's paraphrases.

    Parameters
    ----------
    edges : iterable of (str, str, str)
        Triples of an adverb, the adjective that it modifies, and the adjective that paraphrases the two.
    min_edges : int
        An adverb that labels fewer edges than this gets no weight.

    Attributes
    ----------
    edges : list of Edge
        The distinct edges, sorted. Each is a named tuple of `adverb`, `weaker` and `stronger`.
    adjectives : frozenset of str
        The nodes.
    weights : dict of str to float
        The logistic regression weight of each adverb, fitted on first use.

    Raises
    ------
    UsageError
        If an edge is not a triple.

    References
    ----------
    Cocos, Wharton, Pavlick, Apidianaki and Callison-Burch (2018). Learning Scalar Adjective Intensity from
    Paraphrases. EMNLP.

    Examples
    --------
    >>> import lexsem
    >>> lexsem.JJGraph([("very", "good", "great"), ("very", "big", "huge")], min_edges=1)
    <JJGraph: 4 adjectives, 2 edges, 1 adverbs>
    """

    def __init__(self, edges: Iterable[Sequence[str]], min_edges: int = DEFAULT_MIN_EDGE_COUNT) -> None:
        try:
            self.edges = sorted({Edge(*edge) for edge in edges})
        except TypeError:
            raise UsageError("each item of edges must be a triple: (adverb, adjective, adjective)") from None
        self.min_edges = min_edges
        self.adjectives = frozenset(adjective for edge in self.edges for adjective in edge.pair)
        self._adverbs_by_pair: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        for adverb, weaker, stronger in self.edges:
            self._adverbs_by_pair[weaker, stronger].append(adverb)

    def __repr__(self) -> str:
        adverbs = {edge.adverb for edge in self.edges}
        return f"<JJGraph: {len(self.adjectives):,} adjectives, {len(self.edges):,} edges, {len(adverbs):,} adverbs>"

    @functools.cached_property
    def weights(self) -> dict[str, float]:
        """The logistic regression weight of an edge with each adverb. An edge the other way has its negative."""
        return fit_adverb_weights(self._adverbs_by_pair, self.min_edges)

    def between(self, weaker: str, stronger: str) -> list[Edge]:
        """Return the edges from one adjective to another.

        Parameters
        ----------
        weaker : str
            The adjective that the edges start at.
        stronger : str
            The adjective that the edges end at.

        Returns
        -------
        list of Edge
            The edges, sorted by adverb. The list is empty if either adjective is not in the graph.

        Examples
        --------
        >>> import lexsem
        >>> graph = lexsem.JJGraph([("very", "good", "great")])
        >>> graph.between("good", "great")
        [Edge(adverb='very', weaker='good', stronger='great')]
        >>> graph.between("great", "good")
        []
        """
        return [Edge(adverb, weaker, stronger) for adverb in self._adverbs_by_pair.get((weaker, stronger), ())]

    def score(self, one: str, other: str) -> float:
        """Predict which of two adjectives is the stronger, from the adverbs on the edges between them.

        Parameters
        ----------
        one, other : str
            The adjectives.

        Returns
        -------
        float
            The probability that `other` is the stronger, minus 0.5. It is 0 if no weighted edge connects them.

        References
        ----------
        This is score_pp in Cocos et al. (2018), Learning Scalar Adjective Intensity from Paraphrases.

        Examples
        --------
        >>> import lexsem
        >>> graph = lexsem.JJGraph([("very", "good", "great"), ("very", "big", "huge")], min_edges=1)
        >>> graph.score("good", "great") > 0
        True
        >>> graph.score("good", "huge")
        0.0
        """
        forward_adverbs = self._adverbs_by_pair.get((one, other), [])
        backward_adverbs = self._adverbs_by_pair.get((other, one), [])
        return compute_score_pp(self.weights, forward_adverbs, backward_adverbs)

    def to_networkx(self) -> networkx.MultiDiGraph:
        """Convert the graph to NetworkX.

        Returns
        -------
        networkx.MultiDiGraph
            Each edge leads to the stronger adjective. Its adverb is both its key and its attribute `adverb`.

        Examples
        --------
        >>> import lexsem
        >>> graph = lexsem.JJGraph([("very", "good", "great")])
        >>> list(graph.to_networkx().edges(data="adverb"))
        [('good', 'great', 'very')]
        """
        graph = networkx.MultiDiGraph()
        graph.add_edges_from((weaker, stronger, adverb, {"adverb": adverb}) for adverb, weaker, stronger in self.edges)
        return graph

    def save(self, path: StrPath) -> None:
        """Write the graph as GraphML.

        Parameters
        ----------
        path : str or path-like
            The output file. A suffix such as ``.gz`` selects a compression.

        Raises
        ------
        OutputError
            If the file cannot be written.

        Examples
        --------
        >>> import tempfile
        >>> import lexsem
        >>> import networkx
        >>> with tempfile.TemporaryDirectory() as directory:
        ...     lexsem.JJGraph([("very", "good", "great")]).save(f"{directory}/adjectives.graphml")
        ...     list(networkx.read_graphml(f"{directory}/adjectives.graphml").edges(data="adverb"))
        [('good', 'great', 'very')]
        """
        # GraphML uses an edge's key as its id, which must be unique in the file, so the key cannot be the adverb.
        graph = networkx.MultiDiGraph()
        graph.add_edges_from((*edge.pair, index, {"adverb": edge.adverb}) for index, edge in enumerate(self.edges))
        with open_atomic(path) as stream:
            stream.writelines(f"{line}\n" for line in networkx.generate_graphml(graph))


def build_jjgraph(table: ParaphraseTable) -> JJGraph:
    """Build the graph from all the adjective paraphrases in `table`."""
    entries = table.get_entries_with_pos(ADJECTIVE).tolist()
    forms = [form for entry in entries for form in table.get_entry_forms(entry)]
    adjectives = {text for text in map(table.get_form_text, forms) if " " not in text}
    candidates = [
        edge
        for edge in _iterate_candidate_edges(table, forms)
        if edge.weaker in adjectives and edge.stronger in adjectives and _is_adverb(edge.adverb)
    ]
    adverbs = bootstrap_intensifying_adverbs(candidates)
    return JJGraph(edge for edge in candidates if edge.adverb in adverbs)


def bootstrap_intensifying_adverbs(candidates: Sequence[Edge]) -> set[str]:
    """Return the adverbs of `candidates` that intensify, found in three rounds.

    The seeds are the adverbs that raise a grammatical degree ("very hard" <-> "harder"). Round two collects the
    adjective pairs that the seeds connect, and round three all the adverbs of those pairs. "Very" is always a seed,
    because a built pack never pairs a word with its own comparative.
    """
    seed_adverbs = {"very"} | {edge.adverb for edge in candidates if _raises_degree(edge)}
    seed_pairs = {edge.pair for edge in candidates if edge.adverb in seed_adverbs}
    return {edge.adverb for edge in candidates if edge.pair in seed_pairs}


def find_edges_among(table: ParaphraseTable, adjectives: Sequence[str]) -> set[Edge]:
    """Return the candidate edges between `adjectives`. Only their rules are read, so no graph has to be built."""
    forms = [
        form
        for adjective in adjectives
        for form in table.find_forms(adjective)
        if table.get_pos(int(table.get_form_entries(form))) == ADJECTIVE
    ]
    candidates = _iterate_candidate_edges(table, forms)
    return {edge for edge in candidates if edge.weaker in adjectives and edge.stronger in adjectives}


def _iterate_candidate_edges(table: ParaphraseTable, forms: list[int]) -> Iterator[Edge]:
    """Yield an edge for each rule of `forms` that pairs a word with a short phrase, in either direction."""
    for texts in table.iterate_default_text_pairs(forms):
        word, phrase = sorted(texts, key=lambda text: text.count(" "))
        if " " not in word and 0 < phrase.count(" ") <= _MAX_ADVERB_WORD_COUNT:
            adverb, _, adjective = phrase.rpartition(" ")
            if adjective != word:
                yield Edge(adverb, adjective, word)


def _is_adverb(text: str) -> bool:
    """Return whether `text` is a quantifier such as "a bit", or consists of adverbs."""
    if text in QUANTIFIERS:
        return True
    return all("ADV" in load_lemma_dictionary().get(word, ()) or word.endswith("ly") for word in text.split(" "))


def _raises_degree(edge: Edge) -> bool:
    """Return whether the edge leads to a higher grammatical degree of the same lemma."""
    weaker_lemma, weaker_degree = detect_degree(edge.weaker)
    stronger_lemma, stronger_degree = detect_degree(edge.stronger)
    return weaker_lemma == stronger_lemma and weaker_degree < stronger_degree
