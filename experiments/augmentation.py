"""`make exp-augmentation`: how often annotators gave the word that an augmenter inserts, and the augmenter's speed.

nlpaug needs NLTK's tagger and WordNet, in the directory $NLTK_DATA.
"""

import functools
import itertools
import random
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
lazy import nltk
lazy from nlpaug.augmenter.word import SynonymAug

import lexsem
from experiments.benchmarks.timing import time_call
from experiments.datasets.substitution import load_requests
from experiments.support.common import find_data_files, print_table
from lexsem.evaluation.substitution import Item, normalize_spelling
from lexsem.io.discovery import find_sources
from lexsem.text import lemmatize
from lexsem.text.tagger import load_english_tagger
from lexsem.text.tokens import split_run

RATE = 0.15
TIMING_SENTENCE_COUNT = 20_000
WARM_UP_SENTENCE_COUNT = 50

type Edits = list[tuple[int, str]]  # the end offset of each replaced word, and the word that replaces it


class System(NamedTuple):
    """An augmenter under evaluation."""

    augment_texts: Callable[[list[str]], object]  # as a user would call it; this is timed
    list_edits: Callable[[list[str]], list[Edits]]


def create_lexsem_system(batched: bool) -> System:
    """Return lexsem's augmenter, called once for all texts if `batched`, and else once for each text."""
    lexicon = lexsem.load()

    def augment_texts(texts: list[str]) -> list[lexsem.Augmented]:
        if batched:
            return list(lexicon.augment_batch(texts, RATE))
        return [lexicon.augment(text, RATE) for text in texts]

    def convert_edits(result: lexsem.Augmented) -> Edits:
        return [(edit.end, edit.new.split()[-1]) for edit in result.edits]  # an edit may start with an article

    return System(augment_texts, lambda texts: list(map(convert_edits, augment_texts(texts))))


def create_nlpaug_system() -> System:
    """Return nlpaug's WordNet augmenter.

    To list edits, it uses the data set's tokens and joins them with tabs, so that an inserted phrase is one token.
    """
    # Fail here if NLTK's data is missing. Otherwise nlpaug would download it.
    nltk.pos_tag(nltk.corpus.wordnet.synsets("big")[0].lemma_names())
    random.seed(0)
    np.random.seed(0)
    augmenter = SynonymAug("wordnet", aug_p=RATE, tokenizer=lambda text: text.split(" "), reverse_tokenizer="\t".join)

    def list_text_edits(text: str) -> Edits:
        old_tokens = text.split(" ")
        augmented_text = augmenter.augment(text)[0]
        new_tokens = old_tokens if augmented_text == text else augmented_text.split("\t")
        token_ends = np.cumsum([len(token) + 1 for token in old_tokens]) - 1
        tokens = zip(token_ends.tolist(), old_tokens, new_tokens, strict=True)
        return [(end, new_token) for end, old_token, new_token in tokens if old_token.lower() != new_token.lower()]

    return System(SynonymAug("wordnet", aug_p=RATE).augment, lambda texts: list(map(list_text_edits, texts)))


SYSTEM_FACTORIES: dict[str, Callable[[], System]] = {
    "`augment_batch`": functools.partial(create_lexsem_system, batched=True),
    "`augment`, a call for each": functools.partial(create_lexsem_system, batched=False),
    "nlpaug's WordNet augmenter": create_nlpaug_system,
}


def clear_word_caches() -> None:
    """Discard the tokeniser's cache and the tagger with its cache, so that one system does not speed up the next."""
    split_run.cache_clear()
    load_english_tagger.cache_clear()


def load_timing_sentences() -> list[str]:
    """Return `TIMING_SENTENCE_COUNT` sentences of plain text, with normalised whitespace."""
    lines = find_sources(find_data_files("text/*")[-1])[0].read_lines()
    sentences = itertools.chain.from_iterable(re.split(r"(?<=\.) ", line) for line in lines)
    sample = itertools.islice(filter(str.strip, sentences), TIMING_SENTENCE_COUNT)
    return [" ".join(sentence.split()) for sentence in sample]


def measure_milliseconds_per_sentence(system: System, sentences: list[str]) -> list[float]:
    """Time two passes over `sentences` after a short warm-up: one with cold word caches, and one with warm ones."""
    system.augment_texts(sentences[:WARM_UP_SENTENCE_COUNT])
    timed_sentences = sentences[WARM_UP_SENTENCE_COUNT:]
    run_pass = functools.partial(system.augment_texts, timed_sentences)
    return [1000 * time_call(run_pass, 1).seconds / len(timed_sentences) for _ in range(2)]


def is_gold_substitute(word: str, item: Item) -> bool:
    """Return whether an annotator gave `word` or its lemma for `item`."""
    return normalize_spelling(word) in item.votes or normalize_spelling(lemmatize(word, item.pos)) in item.votes


def evaluate_systems(split: str) -> Iterator[list[object]]:
    """Yield a table row for each system. An edit is judged only if it replaces a target of CoInCo's `split`."""
    items_by_text: defaultdict[str, dict[int, Item]] = defaultdict(dict)  # and then by the target's end offset
    for item, (text, (_, end), _, _) in load_requests("coinco", split):
        items_by_text[text][end] = item
    texts = list(items_by_text)
    timing_sentences = load_timing_sentences()
    for name, create_system in SYSTEM_FACTORIES.items():
        clear_word_caches()
        system = create_system()
        milliseconds = measure_milliseconds_per_sentence(system, timing_sentences)
        edit_count = 0
        judgements = []
        for items_by_end, edits in zip(items_by_text.values(), system.list_edits(texts), strict=True):
            edit_count += len(edits)
            judgements += [is_gold_substitute(word, items_by_end[end]) for end, word in edits if end in items_by_end]
        yield [name, len(texts), edit_count, len(judgements), 100 * float(np.mean(judgements)), *milliseconds]


def main() -> None:
    split = sys.argv[1] if len(sys.argv) > 1 else "test"
    timing_titles = [f"ms for each of {TIMING_SENTENCE_COUNT:,} other sentences", "the same again"]
    header = ["", "sentences", "edits", "judged", "accepted, %", *timing_titles]
    print_table(f"Augmentation of CoInCo {split}", header, evaluate_systems(split), 2)


if __name__ == "__main__":
    main()
