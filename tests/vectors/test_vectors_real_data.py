"""Vectors trained on real text correlate with human ratings. This test needs $LEXSEM_DATA."""

import lexsem
from lexsem.evaluation import similarity


def test_vectors_trained_on_wikipedia_correlate_with_men(data):
    vectors = lexsem.train_vectors(data / "text/wikipedia.en.txt.xz", dim=64, lemmatize=True)
    cosine_by_pair = {}
    for pair in similarity.read_pairs(data / "similarity/MEN_dataset_lemma_form.dev"):
        left_word, right_word, _, _ = pair
        if left_word in vectors and right_word in vectors:
            cosine_by_pair[pair] = vectors.similarity(left_word, right_word)
    assert similarity.compute_spearman(list(cosine_by_pair), cosine_by_pair.get) > 0.45
