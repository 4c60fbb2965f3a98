"""Tests `Vectors` in memory, in files and in packs."""

import gzip
import json
import math
import os
import pickle
import shutil
import subprocess
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import lexsem
from lexsem import InputError, LexsemError, PackError, UsageError, Vectors
from lexsem.pack import STARTER_PATH
from lexsem.vectors import formats, nearest
from tests.helpers import DEMO, get_texts

WORDS = ["Polish", "polish", "no\xa0break", "née", "7", "ice_cream"]
MATRIX = np.array([[0.5, -1, 2], [1.25, 0, 3], [1e-5, 4, -0.125], [7, 8, 9], [1, 1, 1], [0.1, 0.2, 0.3]], np.float32)
GLOVE_TEXT = "".join(f"{word} {' '.join(map(str, row))}\n" for word, row in zip(WORDS, MATRIX, strict=True))
WORD2VEC_TEXT = "6 3\n" + GLOVE_TEXT


def encode_binary(row_terminator=b"\n", matrix=MATRIX):
    """Return `WORDS` and `matrix` in word2vec's binary format."""
    rows = [word.encode() + b" " + row.tobytes() + row_terminator for word, row in zip(WORDS, matrix, strict=True)]
    return b"6 3\n" + b"".join(rows)


def assert_equals_reference(vectors):
    assert vectors.words == WORDS
    np.testing.assert_array_equal(vectors.matrix, MATRIX)


@pytest.mark.parametrize(
    "content",
    [
        WORD2VEC_TEXT,
        GLOVE_TEXT,
        WORD2VEC_TEXT.replace("\n", " \n"),
        "\ufeff" + WORD2VEC_TEXT.replace("\n", "\r\n"),
        "\ufeff" + GLOVE_TEXT.strip(),
        GLOVE_TEXT.replace("\n", "\n\ufeff", 1),
        WORD2VEC_TEXT.replace("\n", "\r"),
        "\n" + WORD2VEC_TEXT.replace("\n", "\n\n"),
        WORD2VEC_TEXT.replace(" ", "\t"),
        WORD2VEC_TEXT.replace(" ", "  "),
        WORD2VEC_TEXT.replace("1.25", "+125.000000000000000000000E-2"),
        encode_binary(),
        encode_binary(b""),
    ],
)
@pytest.mark.parametrize("block_bytes", [16, 1 << 21])
def test_every_file_variant_loads_the_same_vectors(write, content, block_bytes, monkeypatch):
    monkeypatch.setattr(formats, "_BLOCK_BYTES", block_bytes)
    assert_equals_reference(Vectors.load(write("my vectors.vec", content)))


def test_an_archive_loads_only_if_it_has_one_file(write, tmp_path):
    assert_equals_reference(Vectors.load(write("v.bin.gz", gzip.compress(encode_binary()))))
    with zipfile.ZipFile(tmp_path / "glove.zip", "w") as archive:
        archive.writestr("a.txt", GLOVE_TEXT)
    assert_equals_reference(Vectors.load(tmp_path / "glove.zip"))
    with zipfile.ZipFile(tmp_path / "glove.zip", "a") as archive:
        archive.writestr("b.txt", GLOVE_TEXT)
    with pytest.raises(InputError, match="2 files"):
        Vectors.load(tmp_path / "glove.zip")


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        (WORD2VEC_TEXT.replace(" 0.0 3.0", " 0.0"), "line 3: expected 3 numbers after 'polish', and found 2"),
        (WORD2VEC_TEXT.replace(" 2.0\n", "\n"), "line 2: expected 3 numbers"),
        (GLOVE_TEXT.replace("9.0", "9.0 10"), "line 4: expected 3 numbers after 'née', and found 4"),
        (WORD2VEC_TEXT.replace("8.0", "nan"), "line 5: nan is not a finite"),
        (WORD2VEC_TEXT.replace("8.0", "1e39"), "line 5: 1e39 is not a finite"),
        (WORD2VEC_TEXT.replace("8.0", "8x"), "line 5: '8x' is not a number"),
        (WORD2VEC_TEXT.replace(".", ","), "line 2: .*decimal commas"),
        ("7 3\n" + GLOVE_TEXT, "line 1: the header gives 7 words, but the file has 6"),
        ("5 3\n" + GLOVE_TEXT, "line 1: the header gives 5 words"),
        ("6 4\n" + GLOVE_TEXT, "line 2: expected 4 numbers"),
        ("999999999999 999999999999\n" + GLOVE_TEXT, "line 1: the header gives .* dimensions"),
        ("0 3\n", "no vectors"),
        (WORD2VEC_TEXT.encode("latin-1"), "line 4: byte 0xa0 is not UTF-8"),
        ("0.1\t0.2\n0.3\t0.4\n", "line 1: .*no words"),
        ("word 0 1 2 3\na 1 1 1 1\n", "line 1: .*names the columns"),
        ("a 1 2\nb 3 4 c 5 6\n", "line 2: .*words among the numbers"),
        ("word,1,2\n", "line 1: expected word vectors"),
        (encode_binary()[:-5], "truncated or corrupt after word 5"),
        (encode_binary(matrix=MATRIX * np.nan), "word 1, 'Polish', has nan"),
        (b"\xba\x16\x4f\x2f\x0c\0\0\0", "complete fastText model"),
        (pickle.dumps(WORDS), "pickle"),
        ("", "empty"),
    ],
)
def test_a_malformed_file_is_rejected_with_its_cause(write, content, expected_message):
    with pytest.raises(InputError, match=expected_message):
        Vectors.load(write("v.vec", content))


def test_a_word_with_spaces_or_a_repeated_word_keeps_its_row(write):
    vectors = Vectors.load(write("v.txt", "a 1 2\n. . . 3 4\na 5 6\n"))
    assert vectors.words == ["a", ". . .", "a"]
    assert vectors["a"].tolist() == [1, 2]


@given(arrays(np.float32, (3, 4), elements=st.floats(width=32, allow_nan=False, allow_infinity=False)))
def test_numbers_round_trip_exactly(tmp_path_factory, matrix):
    path = tmp_path_factory.getbasetemp() / "exact.glove"
    Vectors("abc", matrix).save(path)
    np.testing.assert_array_equal(np.loadtxt(path, np.float32, usecols=range(1, 5)), matrix)
    np.testing.assert_array_equal(Vectors.load(path).matrix, matrix)


@pytest.mark.parametrize("name", ["v.txt", "v.vec.gz", "v.bin", "v.bin.xz", "v.glove", "pack"])
def test_every_format_round_trips(tmp_path, name):
    Vectors(WORDS, MATRIX).save(tmp_path / name)
    assert_equals_reference(Vectors.load(tmp_path / name))


GENSIM_ROUND_TRIP = """
import json, sys
from gensim.models import KeyedVectors
input_path, output_path, format = sys.argv[1:]
vectors = KeyedVectors.load_word2vec_format(input_path, binary=format == "binary", no_header=format == "glove")
vectors.save_word2vec_format(output_path, binary=format == "binary", write_header=format != "glove")
print(json.dumps([vectors.index_to_key, vectors.vectors.tolist()]))
"""


@pytest.mark.parametrize("format", ["word2vec", "binary", "glove", "fasttext"])
def test_files_round_trip_through_gensim(tmp_path, format):
    python = shutil.which(os.environ.get("LEXSEM_GENSIM_PYTHON", ""))
    if python is None:
        pytest.skip("needs gensim's own environment: run `make test-gensim`")
    Vectors([*WORDS[:-1], "ice cream"], MATRIX).save(tmp_path / "from-lexsem", format)
    command = [python, "-c", GENSIM_ROUND_TRIP, tmp_path / "from-lexsem", tmp_path / "from-gensim", format]
    words, matrix = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert_equals_reference(Vectors(words, matrix))
    assert_equals_reference(Vectors.load(tmp_path / "from-gensim"))


def test_a_vector_that_is_not_finite_is_not_written(write):
    existing_path = write("v.txt", WORD2VEC_TEXT)
    with pytest.raises(UsageError, match="'b' contains nan"):
        Vectors("ab", [[1], [np.nan]]).save(existing_path)
    assert_equals_reference(Vectors.load(existing_path))


def test_a_pack_maps_its_vectors_and_keeps_its_other_parts(tmp_path):
    lexsem.build(DEMO, tmp_path / "pack")
    expected_paraphrases = lexsem.load(tmp_path / "pack").paraphrases("bug")
    Vectors(WORDS, MATRIX, contexts=Vectors(["left", "right"], MATRIX[:2])).save(tmp_path / "pack")
    lexicon = lexsem.load(tmp_path / "pack")
    assert lexicon.paraphrases("bug") == expected_paraphrases
    assert isinstance(lexicon.vectors.matrix.base.base, np.memmap)
    assert lexicon.vectors["polish"].tolist() == MATRIX[1].tolist()
    assert lexicon.vectors.contexts["right"].tolist() == MATRIX[1].tolist()
    assert_equals_reference(pickle.loads(pickle.dumps(lexicon.vectors)))
    lexsem.build(DEMO, tmp_path / "pack")
    assert_equals_reference(Vectors.load(tmp_path / "pack"))
    lexsem.build(DEMO, tmp_path / "pack", own_vectors=True)
    assert "bug" in Vectors.load(tmp_path / "pack")
    with pytest.raises(PackError, match="is not a pack"):
        lexicon.vectors.save(tmp_path)


@pytest.mark.parametrize(
    ("query", "expected_row"),
    [("Polish", 0), ("polish", 1), ("POLISH", 1), ("Ice cream", 5), ("ne\u0301e", 3), ("no\xa0break", 2)],
)
def test_a_query_matches_its_closest_spelling(query, expected_row):
    assert Vectors(WORDS, MATRIX)[query].tolist() == MATRIX[expected_row].tolist()


def test_a_phrase_is_the_mean_of_its_words():
    np.testing.assert_allclose(Vectors(WORDS, MATRIX)["polish-née, 7!"], MATRIX[[1, 3, 4]].mean(axis=0))


def test_a_look_up_in_a_pack_does_not_decode_the_vocabulary():
    vectors = Vectors.load(STARTER_PATH)
    assert vectors.vocabulary[vectors.vocabulary.find_exact_row("coffee")] == "coffee"
    assert "words" not in vars(vectors.vocabulary)


def test_an_unknown_word_has_no_vector():
    vectors = Vectors(WORDS, MATRIX)
    assert "polish wax" not in vectors
    assert "" not in vectors
    assert math.isnan(vectors.similarity("polish", "wax"))
    assert vectors.neighbours("wax") == []
    assert vectors.embed(["wax", "7"]).tolist() == [[0, 0, 0], [1, 1, 1]]
    with pytest.raises(KeyError, match=r"^there is no vector for 'wax'$") as error:
        vectors["wax"]
    assert isinstance(error.value, LexsemError)


def test_the_nearest_row_to_a_words_vector_is_that_word():
    vectors = Vectors(WORDS, MATRIX)
    rows, _ = vectors.nearest(vectors["née"], 1)
    assert rows.tolist() == [WORDS.index("née")]


@pytest.mark.parametrize("k", [0, 1, 7, 1500, None])
def test_neighbours_match_a_full_sort(monkeypatch, k):
    monkeypatch.setattr(nearest, "_MAX_PRODUCT_COUNT", 2800)
    monkeypatch.setattr(nearest, "_QUERY_BATCH_SIZE", 4)
    word_count = 1203
    matrix = np.random.default_rng(0).normal(size=(word_count, 8))
    vectors = Vectors(map(str, range(word_count)), matrix)
    unit_vectors = matrix / np.linalg.norm(matrix, axis=1)[:, None]
    query_rows = [*range(0, word_count, 110), word_count - 1]
    for query_row, neighbours in zip(query_rows, vectors.neighbours(map(str, query_rows), k), strict=True):
        cosines = unit_vectors @ unit_vectors[query_row]
        expected = np.sort(np.delete(cosines, query_row))[::-1][:k]
        neighbour_rows = list(map(int, get_texts(neighbours)))
        np.testing.assert_allclose([neighbour.cosine for neighbour in neighbours], expected, atol=1e-5)
        np.testing.assert_allclose(cosines[neighbour_rows], expected, atol=1e-5)


def test_the_starter_pack_has_specialized_plain_and_context_vectors(starter):
    vectors = starter.vectors
    assert "enormous" in get_texts(vectors.neighbours("huge"))
    assert vectors.similarity("good", "bad") < 0.3
    assert vectors.plain.similarity("good", "bad") > 0.3
    assert vectors.plain["coffee"] @ vectors.contexts["drink"] > vectors.plain["coffee"] @ vectors.contexts["vote"]
    assert (vectors["Geese"] == vectors["goose"]).all()
