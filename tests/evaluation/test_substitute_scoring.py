from collections import Counter

from lexsem.evaluation import substitution


def test_scores_of_a_repeated_answer_and_an_empty_answer():
    predictions = {"1": ["well-lit", "dull", "smart", "smart"], "2": []}
    votes = Counter({"smart": 3, "well lit": 1})
    items = [substitution.Item(item_id, "bright", "a", votes) for item_id in predictions]
    scores = substitution.score_substitutes(items, lambda item: predictions[item.id])
    assert scores == {"P@1": 50, "best": 12.5, "oot": 50}
