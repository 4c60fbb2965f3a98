"""The paraphrases of the starter pack keep their quality. This test needs $LEXSEM_DATA."""

from lexsem.evaluation import substitution
from tests.helpers import get_texts


def test_paraphrases_without_context_on_semeval_2007(data, starter):
    items = substitution.read_gold(data / "substitution/semeval2007/lst_test.gold")
    assert len(items) == 1696  # as in the task's own scorer
    predictions = {item.id: get_texts(starter.paraphrases(item.lemma, item.pos, 10)) for item in items}
    scores = substitution.score_substitutes(items, lambda item: predictions[item.id])
    assert scores["P@1"] > 40
    assert scores["oot"] > 48
