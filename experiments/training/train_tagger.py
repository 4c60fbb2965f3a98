"""Fits the bundled model `tagger` on the English Web Treebank's training split, and scores it on the dev split."""

import itertools
from collections import Counter

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from experiments.support.common import find_data_files, print_table
from experiments.training.saving import save_bundled_arrays
from lexsem.evaluation.tagging import Word, compute_tag_accuracy, predict_tags, read_treebank
from lexsem.io.discovery import find_sources
from lexsem.text.corpus import Corpus, assign_ids
from lexsem.text.tagger import FEATURE_NAMES, MAX_TAGS, AttributeHasher, Tagger, compute_feature_buckets

CLUSTERED_WORD_COUNT = 60_000
CONTEXT_WORD_COUNT = 2000
SVD_DIMENSION = 100
WORD_CLASS_COUNT = 250
MIN_TAG_PAIR_COUNT = 150
MIN_FEATURE_COUNT = 3
MIN_QUANTIZED_WEIGHT = 3  # a feature is dropped if all its int8 weights are smaller in magnitude
MAX_QUANTIZED_WEIGHT = 127


def read_unlabelled_corpus() -> Corpus:
    """Return the distinct English lines of the text and bitext corpora, in lower case."""
    sources = find_sources(find_data_files("text/*") + find_data_files("bitext/*"))
    lines = dict.fromkeys(line.partition("\t")[0] for source in sources for line in source.read_lines())
    return Corpus.from_lines(lines).map_words(str.lower)


def compute_context_vectors(word_ranks: np.ndarray, neighbour_ranks: np.ndarray) -> sparse.csr_matrix:
    """Return a unit row of square-rooted neighbour counts for each frequent word. Words are given by frequency rank."""
    is_counted = (word_ranks < CLUSTERED_WORD_COUNT) & (neighbour_ranks < CONTEXT_WORD_COUNT)
    coordinates = (word_ranks[is_counted], neighbour_ranks[is_counted])
    counts = sparse.csr_matrix((np.ones(is_counted.sum()), coordinates), (CLUSTERED_WORD_COUNT, CONTEXT_WORD_COUNT))
    return normalize(counts.sqrt())


def induce_word_classes(corpus: Corpus) -> dict[str, int]:
    """Cluster the frequent words by their neighbours (Schütze 1995), as a feature for words that the treebank lacks."""
    word_ids_by_rank = np.argsort(-np.bincount(corpus.ids), kind="stable")
    token_ranks = np.argsort(word_ids_by_rank)[corpus.ids]
    left_contexts = compute_context_vectors(token_ranks[1:], token_ranks[:-1])
    right_contexts = compute_context_vectors(token_ranks[:-1], token_ranks[1:])
    contexts = sparse.hstack([left_contexts, right_contexts])
    vectors = normalize(TruncatedSVD(SVD_DIMENSION, random_state=0).fit_transform(contexts))
    sample_weights = np.log(np.bincount(token_ranks)[:CLUSTERED_WORD_COUNT]) ** 2
    class_ids = KMeans(WORD_CLASS_COUNT, random_state=0).fit_predict(vectors, sample_weight=sample_weights)
    words = [corpus.words[word_id] for word_id in word_ids_by_rank[:CLUSTERED_WORD_COUNT]]
    return dict(sorted(zip(words, class_ids.tolist(), strict=True)))


def join_compounds(sentence: list[Word]) -> list[Word]:
    """Join the three tokens of a compound such as "well-known", which the treebank splits and lexsem does not.

    A compound takes the tags of its last part, except that it is an adjective before a noun, and otherwise a noun if
    it ends in a preposition.
    """
    joined: list[Word] = []
    indexed_words = enumerate(sentence)
    for index, word in indexed_words:
        if word.tag != "HYPH" or not joined or index + 1 == len(sentence):
            joined.append(word)
            continue
        left_part = joined.pop()
        _, right_part = next(indexed_words)
        compound = right_part._replace(form=f"{left_part.form}-{right_part.form}")
        precedes_noun = index + 2 < len(sentence) and sentence[index + 2].upos == "NOUN"
        if compound.upos != "PROPN" and precedes_noun:
            compound = compound._replace(upos="ADJ", tag="JJ")
        elif compound.upos == "ADP":
            compound = compound._replace(upos="NOUN", tag="NN")
        joined.append(compound)
    return joined


def lowercase_sentence(sentence: list[Word]) -> list[Word]:
    return [word._replace(form=word.form.lower()) for word in sentence]


def assign_tag_ids(sentences: list[list[Word]]) -> tuple[list[tuple[str, str]], np.ndarray]:
    """Return the tag set, as (Universal tag, Penn tag) pairs, and the tag id of each token.

    A rare pair is replaced by the most frequent pair that has its Universal tag.
    """
    gold_pairs = [(word.upos, word.tag) for word in itertools.chain.from_iterable(sentences)]
    pair_counts = Counter(gold_pairs).most_common(MAX_TAGS)
    frequent_pairs = {pair for pair, count in pair_counts if count >= MIN_TAG_PAIR_COUNT}
    default_pairs = {upos: (upos, penn) for (upos, penn), _ in reversed(pair_counts)}
    return assign_ids(
        (upos, penn) if (upos, penn) in frequent_pairs else default_pairs[upos] for upos, penn in gold_pairs
    )


def fit_weights(token_buckets: np.ndarray, tag_ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fit a multiclass SVM. Return the buckets that are worth storing, and their int8 weights (tags by buckets)."""
    buckets, columns, bucket_counts = np.unique(token_buckets, return_inverse=True, return_counts=True)
    row_offsets = np.arange(0, token_buckets.size + 1, token_buckets.shape[1], dtype=np.int32)
    features = sparse.csr_matrix((np.ones(token_buckets.size), columns.ravel().astype(np.int32), row_offsets))
    is_frequent = bucket_counts >= MIN_FEATURE_COUNT
    model = LinearSVC(C=0.03, multi_class="crammer_singer", fit_intercept=False, tol=0.05, random_state=0)
    weights = model.fit(features[:, is_frequent], tag_ids).coef_
    weights = np.round(weights * MAX_QUANTIZED_WEIGHT / np.abs(weights).max()).astype(np.int8)
    is_significant = np.abs(weights).max(axis=0) >= MIN_QUANTIZED_WEIGHT
    return buckets[is_frequent][is_significant], weights[:, is_significant]


def fit_tagger(sentences: list[list[Word]], word_classes: dict[str, int]) -> dict[str, np.ndarray]:
    """Return the arrays of a tagger fitted on `sentences`, and on lower-case copies with their compounds joined."""
    sentences = sentences + [join_compounds(lowercase_sentence(sentence)) for sentence in sentences]
    tag_pairs, tag_ids = assign_tag_ids(sentences)
    corpus = Corpus.from_tokens([[word.form for word in sentence] for sentence in sentences])
    attributes = AttributeHasher(word_classes)(corpus.words)
    buckets, weights = fit_weights(compute_feature_buckets(corpus.ids, corpus.offsets, attributes, tag_ids), tag_ids)
    return {
        "names": np.array(FEATURE_NAMES),
        "universal": np.array([upos for upos, _ in tag_pairs]),
        "penn": np.array([penn for _, penn in tag_pairs]),
        "buckets": buckets,
        "weights": weights,
        "words": np.frombuffer(" ".join(word_classes).encode(), np.uint8),
        "classes": np.array(list(word_classes.values()), np.uint8),
    }


def main() -> None:
    training_sentences = read_treebank(find_data_files("tagged/ewt-train*")[0])
    arrays = fit_tagger(training_sentences, induce_word_classes(read_unlabelled_corpus()))
    save_bundled_arrays("tagger", arrays)
    dev_sentences = read_treebank(find_data_files("tagged/ewt-dev*")[0])
    accuracies = compute_tag_accuracy(dev_sentences, predict_tags(Tagger.from_arrays(arrays), dev_sentences))
    print_table("Tagger, EWT dev", list(accuracies), [list(accuracies.values())])


if __name__ == "__main__":
    main()
