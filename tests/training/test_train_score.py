import functools
import itertools
import shutil
from collections import Counter

import pytest

from experiments.datasets import wordnet
from experiments.labels import pairs as labels
from experiments.training import score_examples
from tests.helpers import DEMO
from tests.training import checks
lazy from experiments.training import train_score

SENSES = [("insect", "beetle"), ("virus", "germ"), ("error", "mistake", "flaw")]


@pytest.fixture
def tiny_corpus(demo_pairs, tmp_path, monkeypatch):
    """A data directory that holds the demo bitext, and one tagged and one untagged small build of it."""
    data_directory = tmp_path / "data"
    (data_directory / "bitext").mkdir(parents=True)
    (data_directory / "text").mkdir()
    shutil.copy(DEMO, data_directory / "bitext")
    (data_directory / "text" / "demo.txt").write_text("\n".join(english for english, _ in demo_pairs), encoding="utf-8")
    small_builds = [
        score_examples.BuildSpec("French", ["fr"], min_count=1, is_tagged=True),
        score_examples.BuildSpec("German, untagged", ["de"], min_count=1, is_tagged=False),
    ]
    monkeypatch.setenv("LEXSEM_DATA", str(data_directory))
    monkeypatch.setattr(score_examples, "CACHE_DIRECTORY", tmp_path / "cache")
    monkeypatch.setattr(score_examples, "SMALL_BUILDS", small_builds)


@pytest.fixture
def tiny_labels(monkeypatch):
    """Arbitrary labels of every kind for the paraphrases of "bug" in the demo bitext."""
    paraphrases = list(itertools.chain(*SENSES))
    synonym_pairs = [(*pair, "n") for sense in SENSES for pair in itertools.permutations(sense, 2)]
    votes = {("bug", "n"): Counter(dict(zip(paraphrases, itertools.count(1))))}
    human_ratings = {("bug", word, "n"): 1 + index / 2 for index, word in enumerate(paraphrases)}
    monkeypatch.setattr(labels, "load_substitute_votes", lambda: votes)
    monkeypatch.setattr(labels, "load_human_ratings", lambda: human_ratings)
    monkeypatch.setattr(labels, "load_model_ratings", lambda: dict.fromkeys(synonym_pairs, 5.0))
    monkeypatch.setattr(labels, "load_model_relations", lambda: dict.fromkeys(human_ratings, "narrower"))
    monkeypatch.setattr(labels, "is_reserved", lambda *pair: pair == ("bug", "flaw"))
    monkeypatch.setattr(wordnet, "load_antonyms", lambda _: {("bug", "germ", "n")})


@pytest.mark.usefixtures("tiny_corpus", "tiny_labels")
def test_score_examples_cover_each_build_and_exclude_reserved_pairs(tmp_path):
    examples = score_examples.load_examples()
    assert set(examples.build_names) == {"28 languages", "French", "German, untagged"}
    assert ("bug", "insect", "n") in examples.pairs
    assert ("bug", "flaw", "n") not in examples.pairs
    assert {len(column) for column in examples.features.values()} == {len(examples.pairs)}
    assert (tmp_path / "cache" / "score-examples.pickle").is_file()


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # too few held-out ratings for a correlation
@pytest.mark.usefixtures("tiny_corpus", "tiny_labels")
def test_train_score_saves_models_like_the_bundled_ones(model_directory, monkeypatch, capsys):
    pytest.importorskip("torch", reason="needs the neural extra")
    monkeypatch.setattr(train_score, "fit_network", functools.partial(train_score.fit_network, steps=20))
    train_score.main()
    for name in "offered", "rated", "relation":
        checks.assert_matches_bundled_model(model_directory, name)
    assert "Predicted relations" in capsys.readouterr().out
