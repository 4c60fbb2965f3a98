"""Tests skip-gram and Pseudofit: the kernels against NumPy references, and training on a corpus with known topics."""

import itertools
from collections import Counter

import numpy as np
import pytest

import lexsem
from lexsem import InputError, OutputError, PackError, UsageError, Vectors
from lexsem.io.discovery import find_sources
from lexsem.kernels.tiles import allocate_padded
from lexsem.text.corpus import Corpus
from lexsem.vectors import indexed_text, pseudofit, reading, skipgram
from lexsem.vectors.indexed_text import SENTENCE_END, IndexedText
from lexsem.vectors.windows import ContextWindows
from tests.helpers import get_texts


def list_topic_words(prefix):
    return [prefix + suffix for suffix in "abcdef"]


TOPICS = [list_topic_words(prefix) for prefix in ("cat", "car", "tea", "law")]
FAST_OPTIONS = {"dim": 20, "epochs": 5, "sample": 0, "threads": 1}


@pytest.fixture(scope="module")
def topic_corpus(tmp_path_factory):
    """The path of a text in which all words of a line come from one topic."""
    rng = np.random.default_rng(0)
    lines = [" ".join(rng.choice(TOPICS[index % len(TOPICS)], 6)) for index in range(1200)]
    path = tmp_path_factory.mktemp("text") / "topics.txt"
    path.write_text("\n".join(lines))
    return path


def assert_neighbours_match_topics(vectors):
    for query, *expected in TOPICS:
        assert set(get_texts(vectors.neighbours(query, len(expected)))) == set(expected)


def index_lines(directory, *lines, min_count=1):
    """Index `lines` as two corpora, so that their vocabularies must be merged."""
    corpora = [Corpus.from_lines(lines[:1]), Corpus.from_lines(lines[1:])]
    return IndexedText.from_corpora(corpora, directory / "tokens", min_count)


def generate_examples(windows):
    """Return the examples of one epoch, which must be a single job."""
    (job,) = windows.create_epoch_jobs(np.random.default_rng(0))
    return job()


def count_pairs(examples):
    """Return the number of occurrences of each (word row, context row) pair."""
    counts = Counter()
    for word, start, end, centre in zip(
        examples.words, examples.starts, examples.ends, examples.centre_indices, strict=True
    ):
        counts.update((word, examples.contexts[index]) for index in range(start, end) if index != centre)
    return counts


@pytest.mark.parametrize("dim", [5, 16, 40])
def test_a_training_pass_follows_the_gradient(dim):
    rng = np.random.default_rng(dim)
    learning_rate = 1e-4
    negative = 3
    noise_row = 6  # the only entry of the noise table
    word_matrix = allocate_padded(5, dim)
    word_matrix[:, :dim] = rng.normal(0, 0.5, (5, dim))
    context_matrix = allocate_padded(7, dim)
    context_matrix[:, :dim] = rng.normal(0, 0.5, (7, dim))
    examples = skipgram.Examples(
        words=np.array([0, 1, 1, 4, 2, 3], np.int32),
        starts=np.array([0, 0, 1, 2, 7, 7], np.int32),
        ends=np.array([3, 6, 7, 4, 9, 8], np.int32),
        centre_indices=np.array([0, 1, 2, -1, 8, -1], np.int32),
        contexts=np.array([0, 1, 1, 2, 3, 4, 5, 0, 2], np.int32),
    )
    word_gradient = np.zeros(word_matrix.shape)
    context_gradient = np.zeros(context_matrix.shape)
    for (word, context), count in count_pairs(examples).items():
        for row, label, weight in (context, 1, count), (noise_row, 0, count * negative):
            error = weight * (label - 1 / (1 + np.exp(-word_matrix[word] @ context_matrix[row])))
            word_gradient[word] += error * context_matrix[row]
            context_gradient[row] += error * word_matrix[word]
    initial_words = word_matrix.copy()
    initial_contexts = context_matrix.copy()

    noise_table = np.array([noise_row], np.int32)
    skipgram.train_on_examples(
        word_matrix, context_matrix, examples, noise_table, negative, learning_rate, learning_rate, 0
    )

    tolerances = {"rtol": 0.02, "atol": 0.04}
    np.testing.assert_allclose((word_matrix - initial_words) / learning_rate, word_gradient, **tolerances)
    np.testing.assert_allclose((context_matrix - initial_contexts) / learning_rate, context_gradient, **tolerances)


def test_the_noise_table_follows_the_smoothed_counts():
    counts = np.array([1000, 0, 10, 1])
    table = skipgram.build_noise_table(counts)
    np.testing.assert_allclose(np.bincount(table) / len(table), counts**0.75 / (counts**0.75).sum(), atol=1e-4)


def test_pseudo_senses_alternate_as_in_the_papers_example(tmp_path):
    text = index_lines(tmp_path, "a policeman be arrest", "by another policeman", "policeman go")
    senses = pseudofit.assign_pseudo_senses(text, np.array([0]), pseudofit.Variant(), tmp_path / "senses")
    row_names = [*text.words, "policeman1", "policeman2"]
    contexts = {name: [] for name in row_names}
    for word_row, context_row in count_pairs(generate_examples(ContextWindows(text, 1, 0, senses))).elements():
        contexts[row_names[word_row]].append(row_names[context_row])
    assert sorted(contexts["policeman"]) == ["a", "another", "be", "go"]
    assert sorted(contexts["policeman1"]) == ["a", "be", "go"]
    assert contexts["policeman2"] == ["another"]
    assert contexts["arrest"] == ["be"]  # a window does not cross a line boundary


def test_window_sizes_and_subsampling_match_word2vec(tmp_path):
    line_count = 3000
    text = index_lines(tmp_path, *["a b c d e"] * line_count, "rare", min_count=2)
    assert text.words == list("abcde")

    pair_counts = count_pairs(generate_examples(ContextWindows(text, window=4, sample=0)))
    rates_by_distance = [pair_counts[0, distance] / line_count for distance in range(5)]
    np.testing.assert_allclose(rates_by_distance, [0, 1, 0.75, 0.5, 0.25], atol=0.03)

    np.testing.assert_allclose(text.compute_keep_probabilities(0.002), 0.11)
    subsampled = generate_examples(ContextWindows(text, window=4, sample=0.002))
    assert len(subsampled.contexts) / text.counts.sum() == pytest.approx(0.11, abs=0.01)


@pytest.mark.parametrize(
    "options", [{"method": "sgns"}, {"threads": 2}, *({"variant": variant} for variant in pseudofit.VARIANTS)]
)
def test_every_method_recovers_the_topics(topic_corpus, options):
    vectors = lexsem.train_vectors(topic_corpus, **FAST_OPTIONS | options)
    assert_neighbours_match_topics(vectors)
    assert vectors.contexts.words == vectors.words
    assert len(vectors) == 24
    assert vectors.plain["cata"] @ vectors.contexts["catb"] > vectors.plain["cata"] @ vectors.contexts["teab"] + 2


def test_training_with_one_thread_depends_only_on_the_seed(topic_corpus):
    matrix = lexsem.train_vectors(topic_corpus, seed=1, **FAST_OPTIONS).matrix
    assert (lexsem.train_vectors(topic_corpus, seed=1, **FAST_OPTIONS).matrix == matrix).all()
    assert (lexsem.train_vectors(topic_corpus, seed=2, **FAST_OPTIONS).matrix != matrix).any()


@pytest.mark.parametrize("variant", pseudofit.VARIANTS.values())
def test_similarity_relations_pair_the_representations_of_each_target(variant):
    word_count = 3
    target_rows = np.array([0, 2])
    # Each row's value is its index.
    matrix = np.arange(word_count + len(target_rows) * variant.sense_count, dtype=np.float32)[:, None]
    representations = pseudofit.gather_representations(matrix, target_rows, variant)
    relations = pseudofit.build_similarity_relations(len(target_rows), variant)

    last_target_senses = list(range(len(matrix) - variant.sense_count, len(matrix)))
    expected_values = [target_rows[-1], *last_target_senses]
    if variant.fusion:
        expected_values.append(variant.fusion(last_target_senses))
    last_target_relations = relations[len(relations) // 2 :]
    expected_pairs = [list(pair) for pair in itertools.combinations(expected_values, 2)]
    assert representations[last_target_relations, 0].tolist() == expected_pairs


def test_text_is_tokenized_lowercased_and_lemmatized_as_requested(write):
    path = write("text.txt", "The Mice ran home, and the mouse runs.\n" * 30)
    assert {"mice", "mouse", ","} <= set(lexsem.train_vectors(path, **FAST_OPTIONS).words)
    assert {"Mice", "home,"} <= set(lexsem.train_vectors(path, tokenized=True, **FAST_OPTIONS).words)
    vectors = lexsem.train_vectors(path, lemmatize=True, **FAST_OPTIONS)
    assert "mice" not in vectors.words
    assert (vectors["Mice"] == vectors["mouse"]).all()


def test_pos_restricts_the_words_that_pseudofit_changes(write):
    vectors = lexsem.train_vectors(write("text.txt", "Mice eat the cheese and run.\n" * 30), pos="v", **FAST_OPTIONS)
    assert {word for word in vectors if (vectors[word] != vectors.plain[word]).any()} == {"eat", "run"}


def test_a_corpus_of_one_line_is_split_into_sentences(topic_corpus, write, tmp_path, monkeypatch):
    max_sentence_length = 100
    monkeypatch.setattr(reading, "_BLOCK_BYTES", 5000)
    monkeypatch.setattr(lexsem.io.source, "MAX_LINE_BYTES", 1000)
    monkeypatch.setattr(indexed_text, "_MAX_SENTENCE_TOKEN_COUNT", max_sentence_length)
    words = topic_corpus.read_text().split()
    corpora = reading.CorpusReader().read_corpora(find_sources(write("text8", " ".join(words))))
    text = IndexedText.from_corpora(corpora, tmp_path / "tokens", min_count=1)
    assert [text.words[row] for row in text.rows[text.tokens] if row >= 0] == words
    assert np.diff(np.flatnonzero(text.tokens == SENTENCE_END)).max() <= max_sentence_length + 1


def test_training_on_word_context_pairs_recovers_the_topics(write, tmp_path):
    rng = np.random.default_rng(0)
    topic_indices = [index % len(TOPICS) for index in range(6000)]
    lines = [f"{rng.choice(TOPICS[topic])} dobj_{topic}_{rng.integers(5)}" for topic in topic_indices]
    path = write("pairs", "\r\n".join([*lines, "", "rare word\tdobj_0_0"]))
    lexsem.train_vectors(path, tmp_path / "pack", pairs=True, **FAST_OPTIONS)
    vectors = Vectors.load(tmp_path / "pack")
    assert_neighbours_match_topics(vectors)
    assert len(vectors) == 24
    assert len(vectors.contexts) == 20


def test_a_line_that_is_not_a_pair_is_rejected(write):
    with pytest.raises(InputError, match="line 2: expected a word and a context"):
        lexsem.train_vectors(write("pairs", "a b\nthe cat sat\n"), pairs=True)


@pytest.mark.parametrize("output_name", ["v.vec", "v.bin", "pack"])
def test_the_train_command_writes_files_and_packs(cli, topic_corpus, tmp_path, output_name):
    output_path = tmp_path / output_name
    status, stdout, stderr = cli("train", topic_corpus, "-o", output_path, "--dim", 20, "--sample", 0, "--epochs", 5)
    assert status == 0
    assert stdout == ""
    assert stderr.startswith("wrote 24 vectors of 20 dimensions")
    assert_neighbours_match_topics(Vectors.load(output_path))


def test_a_trained_english_pack_exports_contexts_and_borrows_paraphrases(cli, topic_corpus, tmp_path):
    pack_path = tmp_path / "pack"
    lexsem.train_vectors(topic_corpus, pack_path, **FAST_OPTIONS)
    status, _, _ = cli("export", "word2vec", "--pack", pack_path, "--matrix", "contexts", "-o", tmp_path / "contexts")
    assert status == 0
    np.testing.assert_array_equal(Vectors.load(tmp_path / "contexts").matrix, Vectors.load(pack_path).contexts.matrix)
    assert "error" in get_texts(lexsem.load(pack_path).paraphrases("mistake"))
    with pytest.raises(PackError, match="is en, not de"):
        lexsem.train_vectors(topic_corpus, pack_path, lang="de")


def test_a_trained_pack_keeps_its_language_and_scores_similarity(topic_corpus, tmp_path):
    lexsem.train_vectors(topic_corpus, tmp_path / "german", lang="de", **FAST_OPTIONS)
    lexicon = lexsem.load(tmp_path / "german")
    lexicon.vectors.save(tmp_path / "copy")
    assert lexsem.load(tmp_path / "copy").info()["language"] == "de"
    assert lexicon.similarity("cata", "catb") > lexicon.similarity("cata", "teab")


@pytest.mark.parametrize(
    "options",
    [
        {"dim": 0},
        {"epochs": 0},
        {"sample": -1},
        {"method": "cbow"},
        {"variant": "min"},
        {"method": "sgns", "pos": "n"},
        {"lemmatize": True, "lang": "de"},
        {"min_count": 10_000},
    ],
)
def test_invalid_options_are_rejected_and_leave_no_output(topic_corpus, tmp_path, options):
    with pytest.raises(UsageError):
        lexsem.train_vectors(topic_corpus, tmp_path / "pack", **options)
    assert not (tmp_path / "pack").exists()


def test_the_input_is_rejected_as_the_output(write):
    path = write("text8", "a b " * 9)
    with pytest.raises(UsageError, match="is an input"):
        lexsem.train_vectors(path, path)


def test_an_unwritable_output_is_rejected_before_reading(write, tmp_path):
    with pytest.raises(OutputError, match="no such directory"):
        lexsem.train_vectors(write("text", b"\xff"), tmp_path / "missing" / "v.vec")
