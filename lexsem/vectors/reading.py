"""Reads text files as corpora for training, one block of a few megabytes at a time."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from lexsem.io.progress import create_progress_bar
from lexsem.io.source import Source
from lexsem.text.corpus import Corpus
from lexsem.text.pos import COARSE_TAGS, get_label_pos
lazy from lexsem.text.readings import Readings
lazy from lexsem.text.tagger import load_english_tagger

_BLOCK_BYTES = 1 << 24


@dataclass
class CorpusReader:
    """Tokenizes text, and optionally lowercases or lemmatizes it.

    With `count_pos`, reading also fills `pos_counts`, which maps each word to its count under each of `COARSE_TAGS`.
    """

    english: bool = True
    tokenized: bool = False
    lower: bool = True
    lemmatize: bool = False
    count_pos: bool = False
    pos_counts: dict[str, np.ndarray] = field(default_factory=dict)

    def read_corpora(self, sources: Iterable[Source], progress: bool = False) -> Iterator[Corpus]:
        """Yield a corpus for each block of lines in `sources`."""
        with create_progress_bar("reading", progress, unit="bytes") as progress_bar:
            for source in sources:
                for block in source.read_wrapped_blocks(_BLOCK_BYTES):
                    lines = block.data.decode().split("\n")[:-1]
                    yield self._normalize_corpus(Corpus.from_lines(lines, self.english, self.tokenized))
                    progress_bar.update(len(block.data))

    def match_dominant_pos(self, words: list[str], pos_tags: Collection[str]) -> np.ndarray:
        """Return a mask of the words whose most frequent part of speech is in `pos_tags`. It requires `count_pos`."""
        return np.array([COARSE_TAGS[self.pos_counts[word].argmax()] in pos_tags for word in words], bool)

    def _normalize_corpus(self, corpus: Corpus) -> Corpus:
        """Lemmatize or lowercase `corpus` as configured, and count its parts of speech if requested."""
        if not self.lemmatize and not self.count_pos:
            return corpus.map_words(str.lower) if self.lower else corpus
        readings = Readings.from_corpus(corpus)
        if self.lemmatize:
            corpus = readings.lemmas
        elif self.lower:
            corpus = readings.lower
        if self.count_pos:
            self._add_pos_counts(corpus, readings.tags)
        return corpus

    def _add_pos_counts(self, corpus: Corpus, tag_ids: np.ndarray) -> None:
        """Add the tokens of `corpus` to `pos_counts`. `tag_ids` has the tagger's tag for each token."""
        pos_count = len(COARSE_TAGS)
        pos_id_by_tag = np.array([COARSE_TAGS.index(get_label_pos(tag)) for tag in load_english_tagger().penn])
        counts = np.bincount(corpus.ids * pos_count + pos_id_by_tag[tag_ids], minlength=len(corpus.words) * pos_count)
        for word, word_counts in zip(corpus.words, counts.reshape(-1, pos_count), strict=True):
            self.pos_counts[word] = self.pos_counts.get(word, 0) + word_counts
