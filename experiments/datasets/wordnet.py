"""Loads synsets and antonyms from the data files of WordNet 3.0, which Debian's wordnet-base provides."""

import itertools
import zlib

from lexsem.io.wordnet import ANTONYM, SIMILAR, Pointer, Synset, WordNet

Link = tuple[str, str, str]  # two lemmas in alphabetical order, and their part of speech

_WORDNET = WordNet()
_HIDDEN_MODULUS = 5

WORDNET_DIRECTORY = _WORDNET.directory
get_synsets = _WORDNET.get_synsets


def load_antonyms(scope: str) -> set[Link]:
    """Return the antonym links of all parts of speech. `scope` is one of these:

    "direct" links the two lemmas that WordNet marks as antonyms.
    "indirect" links all the lemmas of a synset, and of an adjective's satellites, to those of the opposite synset.
    "clusters" also links the satellites of the two sides to each other.
    """
    links = set()
    for pos in "nvar":
        synsets = get_synsets(pos)
        for synset in synsets.values():
            for pointer in synset.pointers:
                if pointer.symbol == ANTONYM:
                    pairs = itertools.product(*_list_opposed_lemmas(synsets, synset, pointer, scope))
                    links |= {(min(pair), max(pair), pos) for pair in pairs if pair[0] != pair[1]}
    return links


def is_hidden(link: Link) -> bool:
    """Return whether `link` is in the fixed fifth that the paraphrase score and relation models are not fitted to."""
    return zlib.crc32(" ".join(link).encode()) % _HIDDEN_MODULUS == 0


def _list_opposed_lemmas(
    synsets: dict[str, Synset], source: Synset, pointer: Pointer, scope: str
) -> tuple[list[str], list[str]]:
    """Return the lemmas within `scope` at the source and at the target of an antonym `pointer`."""
    target = synsets[pointer.target]
    match scope:
        case "direct":
            return [source.lemmas[pointer.source_lemma_index]], [target.lemmas[pointer.target_lemma_index]]
        case "indirect":
            return _list_cluster_lemmas(synsets, source), target.lemmas
        case "clusters":
            return _list_cluster_lemmas(synsets, source), _list_cluster_lemmas(synsets, target)
    raise ValueError(f"scope must be direct, indirect or clusters, not {scope!r}")


def _list_cluster_lemmas(synsets: dict[str, Synset], head: Synset) -> list[str]:
    """Return the lemmas of `head` and of its satellites."""
    return head.lemmas + [lemma for offset in head.get_targets(SIMILAR) for lemma in synsets[offset].lemmas]
