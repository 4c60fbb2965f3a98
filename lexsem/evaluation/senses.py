"""Gold sense clusters, and paired F and V-measure as Cocos & Callison-Burch (2016) compute them."""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from lexsem.io import StrPath
from lexsem.io.discovery import find_sources

Classes = Sequence[Collection[str]]  # groups of words; a word may be in several


class Target(NamedTuple):
    """A lemma, the paraphrases of it to cluster (`words`), and their gold sense classes."""

    lemma: str
    pos: str
    words: list[str]
    gold: list[set[str]]


def read_targets(gold: StrPath, paraphrases: StrPath) -> list[Target]:
    r"""Read a gold set of sense clusters, such as CrowdClusters or WordNet+.

    The words to cluster are those that both files list for a target, and the gold classes are restricted to them.
    A target with no such word is left out.

    Parameters
    ----------
    gold : str or path-like
        A file with a line for each gold class, such as ``bug.n :: insect beetle``.
    paraphrases : str or path-like
        A file in the same format, with the paraphrases of each target.

    Returns
    -------
    list of Target
        Named tuples of `lemma`, `pos`, the sorted `words` to cluster, and the `gold` classes as sets of words.

    Raises
    ------
    InputError
        If a file cannot be read.

    References
    ----------
    Cocos and Callison-Burch (2016). Clustering Paraphrases by Word Sense. NAACL.

    Examples
    --------
    >>> from pathlib import Path
    >>> from lexsem.evaluation.senses import read_targets
    >>> _ = Path("senses.gold").write_text("bug.n :: insect beetle\nbug.n :: glitch")
    >>> _ = Path("senses.ppsets").write_text("bug.n :: insect glitch virus")
    >>> read_targets("senses.gold", "senses.ppsets")
    [Target(lemma='bug', pos='n', words=['glitch', 'insect'], gold=[{'insect'}, {'glitch'}])]
    """
    gold_classes = _read_word_sets(gold)
    paraphrase_sets = _read_word_sets(paraphrases)
    targets = []
    for name, classes in gold_classes.items():
        listed_words = set().union(*paraphrase_sets.get(name, []))
        if restricted_classes := [words & listed_words for words in classes if words & listed_words]:
            lemma, _, pos = name.rpartition(".")
            targets.append(Target(lemma, pos, sorted(set().union(*restricted_classes)), restricted_classes))
    return targets


def scores(targets: Sequence[Target], cluster: Callable[[Target], Classes]) -> tuple[float, float]:
    """Score a clustering function against gold sense classes.

    Parameters
    ----------
    targets : sequence of Target
        The gold set, as `read_targets` returns it.
    cluster : callable
        Takes a target, and returns its `words` as a sequence of clusters. A word may be in several clusters.

    Returns
    -------
    paired_f, v_measure : float
        The means over the targets, from 0 to 1, with each target weighted by its number of words.

    References
    ----------
    Cocos and Callison-Burch (2016). Clustering Paraphrases by Word Sense. NAACL.

    Examples
    --------
    >>> from lexsem.evaluation.senses import Target, scores
    >>> targets = [Target("bug", "n", ["beetle", "glitch", "insect"], [{"beetle", "insect"}, {"glitch"}])]
    >>> paired_f, v_measure = scores(targets, lambda target: [target.words])
    >>> round(paired_f, 2), round(v_measure, 2)
    (0.4, 0.0)
    """
    predictions = [cluster(target) for target in targets]
    word_count = sum(len(target.words) for target in targets)

    def compute_weighted_mean(metric: Callable[[Classes, Classes], float]) -> float:
        pairs = zip(targets, predictions, strict=True)
        return sum(len(target.words) * metric(target.gold, predicted) for target, predicted in pairs) / word_count

    return compute_weighted_mean(compute_paired_f), compute_weighted_mean(compute_v_measure)


def compute_paired_f(gold: Classes, predicted: Classes) -> float:
    """Return the F-score over the pairs of words that share a class. A word alone in a class pairs with itself."""
    gold_pairs = _collect_pairs(gold)
    predicted_pairs = _collect_pairs(predicted)
    return 2 * len(predicted_pairs & gold_pairs) / (len(predicted_pairs) + len(gold_pairs))


def compute_v_measure(gold: Classes, predicted: Classes) -> float:
    """Return the V-measure, 2 I(gold; predicted) / (H(gold) + H(predicted)), over the words on both sides.

    A word in several classes counts once for each, on the side where it is in more. The other side repeats its last.
    """
    label_pairs: list[tuple[int, int]] = []
    for word in set().union(*gold) & set().union(*predicted):
        gold_labels = _find_class_indices(gold, word)
        predicted_labels = _find_class_indices(predicted, word)
        label_count = max(len(gold_labels), len(predicted_labels))
        label_pairs += zip(
            _pad_labels(gold_labels, label_count), _pad_labels(predicted_labels, label_count), strict=True
        )
    gold_entropy = _compute_entropy(label for label, _ in label_pairs)
    predicted_entropy = _compute_entropy(label for _, label in label_pairs)
    entropy_sum = gold_entropy + predicted_entropy
    return 2 * (entropy_sum - _compute_entropy(label_pairs)) / entropy_sum if entropy_sum else 1.0


def _read_word_sets(path: StrPath) -> dict[str, list[set[str]]]:
    """Return the word set of each line `target :: word word ...`, grouped by target."""
    word_sets: dict[str, list[set[str]]] = {}
    for line in filter(None, find_sources(path)[0].read_lines()):
        name, _, words = line.partition(" :: ")
        word_sets.setdefault(name, []).append(set(words.split()))
    return word_sets


def _collect_pairs(classes: Classes) -> set[frozenset[str]]:
    """Return the unordered pairs within each class, and the classes of one word."""
    singletons = {frozenset(words) for words in classes if len(words) == 1}
    return singletons | {frozenset(pair) for words in classes for pair in itertools.combinations(words, 2)}


def _find_class_indices(classes: Classes, word: str) -> list[int]:
    return [index for index, words in enumerate(classes) if word in words]


def _pad_labels(labels: list[int], length: int) -> list[int]:
    """Extend `labels` to `length` by repeating the last."""
    return labels + [labels[-1]] * (length - len(labels))


def _compute_entropy(labels: Iterable[object]) -> float:
    """Return the entropy of the empirical distribution of `labels`, in nats."""
    counts = Counter(labels)
    return -sum(count * math.log(count / counts.total()) for count in counts.values()) / counts.total()
