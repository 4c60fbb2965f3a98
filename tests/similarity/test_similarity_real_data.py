"""Word similarity keeps its correlation with human ratings. This test needs $LEXSEM_DATA."""

from lexsem.evaluation import similarity


def test_word_similarity_on_simlex(data, starter):
    def score_pair(pair):
        left_word, right_word, pos, _ = pair
        return starter.similarity(left_word, right_word, pos)

    pairs = similarity.read_pairs(data / "similarity/SimLex-999.txt")
    assert len(pairs) == 999
    assert {pair.pos for pair in pairs} == {"n", "v", "a"}
    assert similarity.compute_spearman(pairs, score_pair) > 0.7
