"""Results as DataFrames, and as HTML in a notebook."""

import lexsem


def test_results_convert_to_data_frames(starter):
    substitutes = starter.substitutes("A big dog.", "big", k=3)
    expected_rows = [[substitute.text, substitute.sense] for substitute in substitutes]
    assert substitutes.to_frame()[["text", "sense"]].values.tolist() == expected_rows
    assert list(lexsem.to_frame(starter.compare("good", "great"))) == ["score", "evidence", "relation"]
    assert lexsem.to_frame([]).empty


def test_the_data_frame_of_empty_results_has_columns(starter):
    assert list(starter.paraphrases("qqq").to_frame()) == ["text", "pos", "score", "relation"]
    assert list(starter.augment("").edits.to_frame()) == ["start", "end", "old", "new"]


def test_empty_results_have_no_html(starter):
    assert starter.paraphrases("zzzqx")._repr_html_() is None


def test_html_escapes_the_input_text(starter):
    text = "<script>$1 or $2</script> It was a huge movie."
    for result in starter.substitutes(text, "huge"), starter.augment(text, 1), starter.scale(["<script>", "good"]):
        assert "&lt;script&gt;" in result._repr_html_()
        assert "<script>" not in result._repr_html_()


def test_html_shows_edits_spans_and_nested_results(starter, demo_pack):
    augmented = starter.augment("We like the movie.", 1, protect=["like"])
    assert "<del>movie</del> <ins>film</ins>." in augmented._repr_html_()
    assert "<b>bug</b>" in lexsem.load(demo_pack).examples("bug", "virus")._repr_html_()
    assert "insect" in starter.explain("bug")._repr_html_()
