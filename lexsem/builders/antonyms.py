"""Validates antonym links, and writes the antonyms part."""

import itertools
from collections.abc import Iterable

import numpy as np

from lexsem.errors import UsageError
from lexsem.io.arguments import normalize_query
from lexsem.kernels.arrays import narrow_dtype
from lexsem.pack.tables.antonyms import AntonymLink
from lexsem.pack.writer import PartWriter
from lexsem.text.pos import COARSE_TAGS, parse_coarse_pos
lazy from lexsem.text.morphology import lemmatize, load_lemma_dictionary


def normalize_antonym_links(links: Iterable[AntonymLink], english: bool) -> list[AntonymLink]:
    """Return a user's `links` with the lemmas and parts of speech spelled as a pack stores them."""
    try:
        return [
            (_normalize_lemma(word, pos, english), _normalize_lemma(antonym, pos, english), parse_coarse_pos(pos))
            for word, antonym, pos in links
        ]
    except (TypeError, ValueError) as error:
        raise UsageError(f"give antonyms as (lemma, lemma, part of speech): {error}") from None


def _normalize_lemma(word: str, pos: str, english: bool) -> str:
    """Return `word` in lower case. Lemmatise it if the English dictionary lists it only as an inflected form."""
    word = normalize_query(word).lower()
    if not english or word not in load_lemma_dictionary():
        return word
    is_lemma = any(word in lemmas for lemmas in load_lemma_dictionary()[word].values())
    return word if is_lemma else lemmatize(word, pos)


def write_antonyms(part: PartWriter, links: Iterable[AntonymLink]) -> None:
    """Write the arrays that `AntonymTable` reads. Each link is stored in both directions."""
    entry_pairs = []
    for lemma, antonym, pos in links:
        pos_code = COARSE_TAGS.index(pos)
        entry_pairs.append(((lemma, pos_code), (antonym, pos_code)))
    entries = sorted(set(itertools.chain.from_iterable(entry_pairs)))
    index_by_entry = {entry: index for index, entry in enumerate(entries)}
    index_pairs = [(index_by_entry[source], index_by_entry[target]) for source, target in entry_pairs]
    forward_links = np.array(index_pairs, int).reshape(-1, 2)
    sources, targets = np.unique(np.vstack([forward_links, forward_links[:, ::-1]]), axis=0).T
    part.add_strings("lemmas", (lemma for lemma, _ in entries))
    part.add_array("entry_pos", np.array([pos_code for _, pos_code in entries], np.uint8))
    part.add_offsets("entry_links", np.bincount(sources, minlength=len(entries)))
    part.add_array("opposite", narrow_dtype(targets))
    part.counts |= {"entries": len(entries), "links": len(sources) // 2}
