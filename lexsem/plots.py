"""Plots of word senses and adjective intensity. This module needs the `plot` extra."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from lexsem.errors import UsageError, format_missing_extra
from lexsem.lexicon import Lexicon
from lexsem.results import Graph, Node, Sense

try:
    from matplotlib import pyplot
    from matplotlib.axes import Axes
    from matplotlib.patches import PathPatch
    from matplotlib.path import Path
except ImportError:
    raise UsageError(format_missing_extra("matplotlib", "plot")) from None

type _Point = tuple[float, float]
type _TreePath = tuple[int, ...]  # the index of a sense at each level, coarsest first, and then that of a word

_PALETTE = ("#2563eb", "#d9480f", "#0f8a5f", "#9333ea", "#b7791f", "#db2777", "#0891b2", "#64748b")
_LEFT_SIDE_COLOUR = _PALETTE[0]
_RIGHT_SIDE_COLOUR = _PALETTE[1]
_GREY = "#94a3b8"
# Without `parse_math=False`, matplotlib would render the text between two dollar signs as a formula.
_TEXT_STYLE: dict[str, Any] = {"va": "center", "parse_math": False}
_LABEL_RADIUS = 1.07  # the nodes of a sense graph are on the unit circle
_MAX_ADJECTIVES_PER_SIDE = 12
_MAX_ADVERBS_PER_ARROW = 2
_NO_SENSE = -1


def senses(lex: Lexicon, word: str, pos: str | None = None, ax: Axes | None = None) -> Axes:
    """Draw a word's paraphrases on a circle, coloured by sense.

    A chord joins two paraphrases that are also paraphrases of each other. A dot's area grows with the score.

    Parameters
    ----------
    lex : Lexicon
        The lexicon to query.
    word : str
        A word or phrase, in any inflection or case.
    pos : str, optional
        The part of speech: n, v, a or r, or a Universal or Penn tag. By default, the word's most frequent.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default, those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Raises
    ------
    UsageError
        If the word has no paraphrases.

    Examples
    --------
    >>> import lexsem
    >>> from lexsem import plots
    >>> ax = plots.senses(lexsem.load(), "bugs", "n")
    >>> ax.get_title()
    'bug'
    >>> ax.figure.savefig("bug.png")
    """
    graph = lex.graph(word, pos)
    if not graph:
        raise _create_no_data_error(word)
    ax = _prepare_axes(ax, width=7, height=7)
    angles = _compute_node_angles(graph.nodes)
    points = [(math.cos(angle), math.sin(angle)) for angle in angles]
    _draw_chords(ax, graph, points)
    for node, angle, point in zip(graph.nodes, angles, points, strict=True):
        _draw_node(ax, node, angle, point)
    ax.set(xlim=(-1.6, 1.6), ylim=(-1.6, 1.6), aspect="equal")
    ax.set_title(graph.lemma, parse_math=False, weight="bold")
    return ax


def _compute_node_angles(nodes: list[Node]) -> list[float]:
    """Return each node's angle in radians, clockwise from the top. An empty slot precedes each sense.

    `nodes` must be sorted by sense.
    """
    sense_count = nodes[-1].sense + 1
    slot_count = len(nodes) + sense_count
    slots = [index + node.sense + 1 for index, node in enumerate(nodes)]
    return [math.pi / 2 - 2 * math.pi * slot / slot_count for slot in slots]


def _draw_chords(ax: Axes, graph: Graph, points: list[_Point]) -> None:
    """Draw each link as a curve that bends towards the centre: in its sense's colour, or grey between two senses."""
    for link in graph.links:
        start = points[link.one]
        end = points[link.other]
        control_point = ((start[0] + end[0]) / 5, (start[1] + end[1]) / 5)
        curve = Path([start, control_point, end], [Path.MOVETO, Path.CURVE3, Path.CURVE3])
        start_sense = graph.nodes[link.one].sense
        end_sense = graph.nodes[link.other].sense
        colour = _get_colour(start_sense) if start_sense == end_sense else _GREY
        ax.add_patch(PathPatch(curve, fill=False, color=colour, alpha=0.4))


def _draw_node(ax: Axes, node: Node, angle: float, point: _Point) -> None:
    """Draw a paraphrase's dot at `point`, and its label along the radius outside the circle."""
    x, y = point
    colour = _get_colour(node.sense)
    is_on_left = x < 0
    rotation_degrees = math.degrees(angle)
    if is_on_left:  # or the label would be upside down
        rotation_degrees += 180
    ax.scatter(x, y, s=25 * (node.score - 1), c=colour, zorder=3)
    ax.text(
        _LABEL_RADIUS * x,
        _LABEL_RADIUS * y,
        node.text,
        color=colour,
        rotation_mode="anchor",
        rotation=rotation_degrees,
        ha="right" if is_on_left else "left",
        **_TEXT_STYLE,
    )


def hierarchy(lex: Lexicon, word: str, pos: str | None = None, ax: Axes | None = None) -> Axes:
    """Draw a word's tree of senses from hierarchical graph factorization clustering (HGFC).

    The coarsest senses are on the left and the paraphrases on the right. A paraphrase that is in several senses of
    one level is drawn in the first of them.

    Parameters
    ----------
    lex : Lexicon
        The lexicon to query.
    word : str
        A word or phrase, in any inflection or case.
    pos : str, optional
        The part of speech: n, v, a or r, or a Universal or Penn tag. By default, the word's most frequent.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default, those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Raises
    ------
    UsageError
        If the word has no paraphrases.

    References
    ----------
    Cocos & Callison-Burch (2016), "Clustering Paraphrases by Word Sense".

    Examples
    --------
    >>> import lexsem
    >>> from lexsem import plots
    >>> ax = plots.hierarchy(lexsem.load(), "bug")
    >>> "insect" in [label.get_text() for label in ax.texts]
    True
    """
    levels = lex.sense_levels(word, pos)
    if not levels:
        raise _create_no_data_error(word)
    branching_levels = [level for level in levels if len(level) > 1]
    levels = branching_levels or levels
    tree_paths = _compute_tree_paths(levels)
    leaves = sorted(tree_paths, key=tree_paths.__getitem__)
    ax = _prepare_axes(ax, width=7, height=1 + len(leaves) / 4)
    _draw_branches(ax, [tree_paths[leaf] for leaf in leaves], leaf_depth=len(levels) + 1)
    for row_index, leaf in enumerate(leaves):
        ax.text(len(levels) + 1.05, -row_index, leaf, **_TEXT_STYLE)
    ax.set_title(word, parse_math=False, weight="bold")
    return ax


def _compute_tree_paths(levels: list[list[Sense]]) -> dict[str, _TreePath]:
    """Return each paraphrase's path from the root of the tree to its own leaf."""
    all_senses = itertools.chain.from_iterable(levels)
    words = dict.fromkeys(word for sense in all_senses for word in sense.words)
    return {
        word: (*(_find_first_sense(level, word) for level in levels), word_index)
        for word_index, word in enumerate(words)
    }


def _find_first_sense(level: list[Sense], word: str) -> int:
    """Return the index of the first sense in `level` that contains `word`, or `_NO_SENSE`."""
    return next((index for index, sense in enumerate(level) if word in sense.words), _NO_SENSE)


def _draw_branches(ax: Axes, sorted_paths: list[_TreePath], leaf_depth: int) -> None:
    """Draw a line from each tree node's parent to the node, coloured by its coarsest sense.

    A node is a prefix of a path. Its x is its depth, and its y is midway between those of its first and last leaf.
    """
    y_by_node: dict[_TreePath, float] = {}
    for depth in range(leaf_depth + 1):
        rows_by_node: dict[_TreePath, list[int]] = defaultdict(list)
        for row_index, path in enumerate(sorted_paths):
            rows_by_node[path[:depth]].append(row_index)
        for node, row_indices in rows_by_node.items():
            y = -(row_indices[0] + row_indices[-1]) / 2
            y_by_node[node] = y
            if depth > 0:
                parent_y = y_by_node[node[:-1]]
                ax.plot([depth - 1, depth - 1, depth], [parent_y, y, y], color=_get_colour(node[0]))


def jjgraph(lex: Lexicon, word: str, ax: Axes | None = None) -> Axes:
    """Draw an adjective's neighbours in JJGraph, with the adverbs that link them.

    Weaker adjectives are on the left and stronger ones on the right. An arrow from "good" to "great" that is
    labelled "very" means that "very good" is a paraphrase of "great".

    Parameters
    ----------
    lex : Lexicon
        The lexicon to query.
    word : str
        An adjective, in any case.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default, those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Raises
    ------
    UsageError
        If the adjective has no edge in the graph.

    References
    ----------
    Cocos, Wharton, Pavlick, Apidianaki & Callison-Burch (2018), "Learning Scalar Adjective Intensity from
    Paraphrases".

    Examples
    --------
    >>> import lexsem
    >>> from lexsem import plots
    >>> ax = plots.jjgraph(lexsem.load(), "great")
    >>> "good" in [label.get_text() for label in ax.texts]
    True
    """
    word = word.lower()
    edges = lex.jjgraph.edges
    weaker_neighbours = _group_adverbs((edge.weaker, edge.adverb) for edge in edges if edge.stronger == word)
    stronger_neighbours = _group_adverbs((edge.stronger, edge.adverb) for edge in edges if edge.weaker == word)
    row_count = max(len(weaker_neighbours), len(stronger_neighbours))
    if not row_count:
        raise _create_no_data_error(word)
    ax = _prepare_axes(ax, width=9, height=1.5 + 0.4 * row_count)
    _draw_neighbours(ax, weaker_neighbours, is_stronger=False)
    _draw_neighbours(ax, stronger_neighbours, is_stronger=True)
    ax.text(0, 0, word, ha="center", weight="bold", size="large", **_TEXT_STYLE)
    ax.set(xlim=(-1.35, 1.35), ylim=(-row_count / 2, row_count / 2))
    return ax


def _group_adverbs(adjective_adverb_pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """Return the adverbs of the adjectives that have the most, in that order. Ties are in alphabetical order."""
    adverbs_by_adjective = defaultdict(list)
    for adjective, adverb in sorted(adjective_adverb_pairs):
        adverbs_by_adjective[adjective].append(adverb)
    adjectives = sorted(adverbs_by_adjective, key=lambda adjective: -len(adverbs_by_adjective[adjective]))
    return {adjective: adverbs_by_adjective[adjective] for adjective in adjectives[:_MAX_ADJECTIVES_PER_SIDE]}


def _draw_neighbours(ax: Axes, adverbs_by_adjective: dict[str, list[str]], is_stronger: bool) -> None:
    """Draw a column of adjectives beside the origin, with arrows that point from weaker to stronger."""
    x = 1 if is_stronger else -1
    arrow_style = "->" if is_stronger else "<-"
    alignment = "left" if is_stronger else "right"
    colour = _RIGHT_SIDE_COLOUR if is_stronger else _LEFT_SIDE_COLOUR
    top_y = (len(adverbs_by_adjective) - 1) / 2
    for row_index, (adjective, adverbs) in enumerate(adverbs_by_adjective.items()):
        y = top_y - row_index
        ax.annotate("", (0.97 * x, y), (0.12 * x, y / 20), arrowprops={"arrowstyle": arrow_style, "color": _GREY})
        ax.text(x, y, adjective, ha=alignment, color=colour, **_TEXT_STYLE)
        arrow_label = ", ".join(adverbs[:_MAX_ADVERBS_PER_ARROW])
        ax.text(0.7 * x, 0.7 * y, arrow_label, ha="center", size="x-small", backgroundcolor="w", **_TEXT_STYLE)


def scale(lex: Lexicon, words: str | Iterable[str], ax: Axes | None = None) -> Axes:
    """Draw the result of `Lexicon.scale` along a line.

    Each half of the scale has its own colour, and a dot's area grows with its distance from the middle.

    Parameters
    ----------
    lex : Lexicon
        The lexicon to query.
    words : str or iterable of str
        One adjective, whose whole scale is drawn, or the adjectives to order.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default, those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Raises
    ------
    UsageError
        If the scale is empty.

    Examples
    --------
    >>> import lexsem
    >>> from lexsem import plots
    >>> ax = plots.scale(lexsem.load(), ["superb", "good", "great"])
    >>> [label.get_text() for label in ax.texts]
    ['good', 'great', 'superb']
    """
    groups = lex.scale(words)
    if not groups:
        raise _create_no_data_error(words)
    max_group_size = max(map(len, groups))
    ax = _prepare_axes(ax, width=1 + 1.1 * len(groups), height=1 + 0.3 * max_group_size)
    ax.plot([0, len(groups) - 1], [0, 0], color=_GREY)
    for index, group in enumerate(groups):
        if index >= groups.middle:
            distance_from_middle = index - groups.middle
            colour = _RIGHT_SIDE_COLOUR
        else:
            distance_from_middle = groups.middle - 1 - index
            colour = _LEFT_SIDE_COLOUR
        ax.scatter(index, 0, s=60 + 70 * distance_from_middle, c=colour, zorder=3)
        ax.text(index, -0.35, "\n".join(group), ha="center", va="top", parse_math=False)
    ax.set(xlim=(-0.6, len(groups) - 0.4), ylim=(-1, 0.5))
    return ax


def _create_no_data_error(query: object) -> UsageError:
    return UsageError(f"there is nothing to plot for {query!r}")


def _prepare_axes(ax: Axes | None, width: float, height: float) -> Axes:
    """Return `ax`, or the axes of a new figure of `width` by `height` inches, with the frame and ticks hidden."""
    if not ax:
        _, ax = pyplot.subplots(figsize=(width, height), layout="constrained")
    ax.set_axis_off()
    return ax


def _get_colour(index: int) -> str:
    return _PALETTE[index % len(_PALETTE)]
