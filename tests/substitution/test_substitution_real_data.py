"""Substitution in context keeps its quality. This test needs $LEXSEM_DATA."""

from lexsem.evaluation import substitution


def test_substitution_in_context_on_semeval_2007(data, starter):
    items = substitution.read_gold(data / "substitution/semeval2007/lst_test.gold")
    sentences = substitution.read_sentences(data / "substitution/semeval2007/lst_test.preprocessed")
    requests = []
    for item in items:
        _, text, span = sentences[item.id]
        requests.append((text, span, item.pos))
    predictions = {}
    for item, substitutes in zip(items, starter.substitutes_batch(requests), strict=True):
        predictions[item.id] = [substitute.lemma for substitute in substitutes]
    scores = substitution.score_substitutes(items, lambda item: predictions[item.id])
    assert scores["P@1"] > 46
    assert scores["oot"] > 51
