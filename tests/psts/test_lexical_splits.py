from collections import Counter

from lexsem.psts.hypernyms import assign_lexical_splits


def test_connected_words_share_a_split_and_the_splits_have_their_proportions():
    pairs = [(f"{chain}-{index}", f"{chain}-{index + 1}") for chain in range(50) for index in range(3)]
    split_by_word = assign_lexical_splits(pairs, seed=0)
    assert Counter(split_by_word.values()) == {"train": 160, "dev": 20, "test": 20}
    assert all(split_by_word[first_word] == split_by_word[second_word] for first_word, second_word in pairs)
