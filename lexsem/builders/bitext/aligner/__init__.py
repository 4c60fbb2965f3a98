"""The word aligner: two HMMs that are trained to agree, and a small network that decodes their posteriors."""

from collections.abc import Callable

import numpy as np

from lexsem.builders.bitext.aligner import decode
from lexsem.builders.bitext.aligner.hmm import Lattice
from lexsem.builders.bitext.aligner.model import ITERATION_COUNT, Model, map_sentence_batches, train_model
from lexsem.builders.bitext.aligner.side import prepare_side
from lexsem.builders.bitext.links import Links
from lexsem.kernels.threads import map_in_threads
from lexsem.text.corpus import Corpus

PROGRESS_STEP_COUNT = ITERATION_COUNT + 1  # the last step is decoding


def align_corpora(english: Corpus, foreign: Corpus, advance_progress: Callable[[], object] = lambda: None) -> Links:
    """Train the aligner on these sentence pairs alone, and return the links between their tokens.

    `advance_progress` is called `PROGRESS_STEP_COUNT` times. Memory grows with the sum, over the pairs, of the product
    of the two sentence lengths.
    """
    if not (english.lengths * foreign.lengths).any():
        return Links.from_keys(np.zeros(0, np.int64), len(english))
    link_keys = map_sentence_batches(_decode_batch, train_aligner(english, foreign, advance_progress))
    advance_progress()
    return Links.from_keys(np.concatenate(link_keys), len(english))


def train_aligner(english: Corpus, foreign: Corpus, advance_progress: Callable[[], object] = lambda: None) -> Model:
    """Train the two HMMs on a parallel corpus. `advance_progress` is called after each iteration."""
    english_side, foreign_side = map_in_threads(prepare_side, (english, foreign))
    return train_model(english_side, foreign_side, advance_progress)


def _decode_batch(model: Model, start: int, end: int, english_lattice: Lattice, foreign_lattice: Lattice) -> np.ndarray:
    """Return the sorted, distinct link keys of the sentence pairs from `start` to `end`."""
    candidate_keys, features = decode.extract_candidates(model, start, end, english_lattice, foreign_lattice)
    is_link = decode.classify_candidates(features, *decode.load_linker())
    keys = np.sort(candidate_keys[is_link])
    return keys[np.diff(keys, prepend=-1) > 0]  # two pieces of one compound may produce the same link
