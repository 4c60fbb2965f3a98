"""Refitting the ranker of example sentences to a user's ratings."""

import csv
from statistics import fmean

import pytest

import lexsem
from tests.helpers import DEMO


def compute_single_language_advantage(pack_path):
    """Return the mean score of the examples with one agreeing language, minus that of the other examples."""
    examples = [example for pair in lexsem.load(pack_path).all_examples() for example in pair.examples]
    single_language_scores = [example.score for example in examples if example.agreeing == 1]
    other_scores = [example.score for example in examples if example.agreeing != 1]
    return fmean(single_language_scores) - fmean(other_scores)


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_ratings_refit_the_ranker(tmp_path, delimiter):
    pack_path = tmp_path / "pack"
    ratings_path = tmp_path / "ratings.csv"
    lexsem.build(DEMO, pack_path)
    assert compute_single_language_advantage(pack_path) < 0

    # These ratings reverse the bundled ranker's preference for examples with several agreeing languages.
    rows = [
        (pair.word, pair.paraphrase, example.sentence, 5 if example.agreeing == 1 else 1)
        for pair in lexsem.load(pack_path).all_examples()
        for example in pair.examples
    ]
    header = ("Word", "Paraphrase", "Sentence", "Rating")
    unusable_rows = [("bug", "virus", 'Not, "there".', 1), ("bug", "virus", "Unrated.", "")]
    with ratings_path.open("w", newline="", encoding="utf-8-sig") as stream:
        csv.writer(stream, delimiter=delimiter).writerows([header, *rows, *unusable_rows])
    report = lexsem.fit_ranker(ratings_path, pack_path)
    assert report.read >= 0.9 * len(rows)
    assert report.skipped["with no rating"] == 1
    assert report.notes == ["ratings read as 1 to 5"]
    assert compute_single_language_advantage(pack_path) > 0

    word, paraphrase, sentence, _ = rows[0]
    with ratings_path.open("a", newline="", encoding="utf-8") as stream:
        csv.writer(stream, delimiter=delimiter).writerow([word, paraphrase, sentence, 55])
    with pytest.raises(lexsem.UsageError, match="the rating 55 fits no scale"):
        lexsem.fit_ranker(ratings_path, pack_path)

    # Rebuilding the pack keeps the fitted ranker.
    lexsem.build(DEMO, pack_path)
    assert "ranker" in lexsem.load(pack_path).pack.parts


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("bug,virus,A bug.,1\n", "no header names"),
        ("word,paraphrase,sentence,rating\nbug,virus,A bug.,fine\n", "line 2: the rating 'fine'"),
        ("word,paraphrase,sentence,rating\nbug,virus,A bug.,yes\n", "fitting needs 20 ratings.*1 whose sentence"),
    ],
)
def test_invalid_ratings_are_rejected(demo_pack, write, content, message):
    with pytest.raises(lexsem.LexsemError, match=message):
        lexsem.fit_ranker(write("ratings.csv", content), demo_pack)
