"""The spans of example sentences are correct in packs built from generated bitext."""

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import lexsem
from tests.property_helpers import BUG_USES, format_csv, write_file


@settings(max_examples=3, phases=[Phase.generate])  # each example builds a pack, so shrinking would take minutes
@given(st.lists(BUG_USES, min_size=8, max_size=8))
def test_the_span_of_an_example_covers_its_word(tmp_path_factory, demo_pairs, uses):
    directory = tmp_path_factory.mktemp("examples")
    sentences = [f"{left} The {word} is small. {right}".replace("\t", " ").strip() for left, word, right in uses]
    pairs = [*demo_pairs, *((sentence, "Das Insekt ist klein.") for sentence in sentences)]
    lexsem.build(write_file(directory / "a.csv", format_csv([("en", "de"), *pairs])), directory / "pack")

    examples = lexsem.load(directory / "pack").examples("bug", "insect", None)
    assert {example.sentence for example in examples} & set(sentences)
    english_sentences = {english for english, _ in pairs}
    for example in examples:
        assert example.sentence in english_sentences
        start, end = example.span
        assert example.sentence[start:end].lower() in ("bug", "bugs")
