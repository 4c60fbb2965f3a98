import lexsem


def test_find_uses_matches_any_inflection_but_only_whole_words():
    lines = ["They ran off.", "A runway.", "", "RUN!", "It was running late."]
    assert lexsem.find_uses("run", lines) == {0: (5, 8), 3: (0, 3), 4: (7, 14)}
    assert lexsem.find_uses("give up", ["He gave up.", "Give it."]) == {0: (3, 10)}
