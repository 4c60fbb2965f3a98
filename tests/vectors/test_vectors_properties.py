"""Round trips of the vector file formats, on generated inputs."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import lexsem
from tests.property_helpers import make_text_strategy

WORDS = make_text_strategy([*'aA1.-é語\xa0\u2028#"', "nan", "e5"], min_size=1, max_size=3)
FINITE_FLOATS = st.floats(width=32, allow_nan=False, allow_infinity=False)


@settings(max_examples=30)
@given(st.lists(WORDS, min_size=1, max_size=4), st.integers(2, 5), st.data())
def test_every_vector_format_round_trips_exactly(tmp_path_factory, words, dimension, data):
    path = tmp_path_factory.mktemp("vectors") / "vectors"
    matrix = data.draw(arrays(np.float32, (len(words), dimension), elements=FINITE_FLOATS))
    for file_format in ("word2vec", "binary", "fasttext", "glove"):
        # GloVe has no header, so a first word such as 1.5 is rejected: the file might have no words at all.
        saved_words = ["the", *words[1:]] if file_format == "glove" else words
        lexsem.Vectors(saved_words, matrix).save(path, file_format)
        loaded_vectors = lexsem.Vectors.load(path)
        assert loaded_vectors.words == saved_words
        np.testing.assert_array_equal(loaded_vectors.matrix, matrix)
