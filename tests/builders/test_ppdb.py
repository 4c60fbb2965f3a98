import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lexsem
from lexsem import InputError, Paraphrase, Rule, UsageError
from lexsem.builders import paraphrase_writer
from lexsem.builders.ppdb import lemmas
from lexsem.pack.tables.paraphrases import ParaphraseTable
from lexsem.text import lemmatize
from tests.helpers import format_ppdb_row, get_texts

RULES = [
    format_ppdb_row("JJ", "good", "fine", 4.1),
    format_ppdb_row("JJ", "good", "bad", 4.5, "Exclusion"),
    format_ppdb_row("JJR", "better", "worse", 3.9, "Independent"),
    format_ppdb_row("JJR", "better", "nicer", 3.2, "ReverseEntailment"),
    format_ppdb_row("VP", "die", "pass away", 3.7, features="Equivalence=0.5 ForwardEntailment=2.5e-1 Exclusion=NA"),
    format_ppdb_row("VBD", "died", "perished", 4.2),
    format_ppdb_row("VBD", "died", "dies", 4.9),
    format_ppdb_row("NN", "die", "cube", 2.0),
    format_ppdb_row("S/PP", "[NP/NP,1] those things [VP/PP,2]", "[NP/NP,1] such things [VP/PP,2]", 5.3),
]


def format_ppdb1_row(phrase, paraphrase, forward_cost, backward_cost):
    features = f"p(e|f,LHS)=9 p(e|f)={forward_cost} p(f|e)={backward_cost} AGigaSim=0"
    return f"[NN] ||| {phrase} ||| {paraphrase} ||| {features} ||| 0-0\n"


def test_forms_are_pooled_under_their_lemma(imported):
    lex = imported(*RULES)
    assert lex.paraphrases("Dying", "v") == [
        Paraphrase("perish", "v", 4.2, "Equivalence"),
        Paraphrase("pass away", "v", 3.7, "Equivalence"),
    ]
    assert get_texts(lex.paraphrases("die")) == ["perish", "pass away"]
    assert get_texts(lex.paraphrases("die", "NN")) == ["cube"]
    assert get_texts(lex.paraphrases("died", lemmas=False)) == ["dies", "perished"]


def test_an_exclusion_is_not_returned_by_default_for_any_form(imported):
    lex = imported(*RULES)
    assert get_texts(lex.paraphrases("good")) == ["fine", "nice"]
    assert get_texts(lex.paraphrases("good", lemmas=False)) == ["fine"]
    assert "bad" not in [word for sense in lex.senses("good") for word in sense.words]
    assert get_texts(lex.paraphrases("good", relations="exclusion")) == ["bad"]


def test_a_row_keeps_its_label_relation_and_probabilities(imported):
    lex = imported(*RULES)
    probabilities = {"Equivalence": 0.5, "ForwardEntailment": 0.25}
    assert lex.rules("die", "v") == [Rule("VP", "die", "pass away", 3.7, "Equivalence", "0-0", probabilities)]
    assert [rule.label for rule in lex.rules("[NP/NP,1] those things [VP/PP,2]")] == ["S/PP"]


def test_a_lower_ppdb1_cost_gives_a_higher_score(imported):
    lex = imported(
        format_ppdb1_row("car", "bus", 7, 8),
        format_ppdb1_row("car", "auto", -0.004, 1),
        "[NN] ||| car ||| van |||  ||| 0-0",
    )
    paraphrases = lex.paraphrases("car")
    assert get_texts(paraphrases) == ["auto", "bus", "van"]
    assert [round(paraphrase.score, 1) for paraphrase in paraphrases] == [4.7, round(1 + 4 / math.e, 1), 1.0]
    assert {paraphrase.relation for paraphrase in paraphrases} == {None}


@pytest.mark.parametrize(
    ("options", "expected_rule_count", "reason"),
    [
        ({"min_score": 4.2}, 4, "below the score"),
        ({"kinds": "lexical"}, 7, "of another kind"),
        ({"kinds": ["phrasal", "syntactic"]}, 2, "of another kind"),
        ({"relations": ["Exclusion", "Independent"]}, 2, "of another relation"),
    ],
)
def test_filters_count_the_skipped_rows(write, tmp_path, options, expected_rule_count, reason):
    report = lexsem.import_ppdb(write("a", "".join(RULES)), tmp_path / "pack", **options)
    assert report.rules == expected_rule_count
    assert report.skipped == {reason: len(RULES) - expected_rule_count}


def test_overlapping_files_give_each_rule_once(write, tmp_path):
    small_file = write("s", format_ppdb_row("JJ", "big", "large", 3.0) + "\n\n" + format_ppdb_row("JJ", "big", "", 3.0))
    medium_file = write("m", format_ppdb_row("JJ", "big", "large", 4.0).replace("\n", "\r\n"))
    report = lexsem.import_ppdb([small_file, medium_file], tmp_path / "pack")
    assert report.skipped == {"with an empty field": 1, "repeated": 1}
    assert lexsem.load(tmp_path / "pack").paraphrases("big") == [Paraphrase("large", "a", 4.0, "Equivalence")]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("big\tlarge\n", "not a PPDB rule"),
        ("[JJ] ||| big ||| large ||| PPDB2.0Sc", "not a PPDB rule"),
        ("the cat ||| le chat ||| 0-0 ||| x ||| y\n", "not a PPDB rule"),
        ("[JJ] ||| big ||| small ||| PPDB2.0Score=3 ||| Exclusion\n", "'Exclusion' is not an alignment"),
        (format_ppdb_row("JJ", "big", "large", "3,5"), "PPDB2.0Score=3,5 has a value that is not a number"),
        (format_ppdb_row("JJ", "big", "large", "inf"), "not a number"),
        (format_ppdb_row("JJ", "big", "large", "1e99"), "not a number"),
        (format_ppdb_row("JJ", "big", "large", relation="Equiv"), "'Equiv' is not one of PPDB's relations"),
    ],
)
def test_a_malformed_row_is_reported_with_its_line_number(imported, line, cause):
    with pytest.raises(InputError, match=f"rules.ppdb, line 3: .*{cause}"):
        imported(RULES[0], "\n", line)


def test_invalid_filters_raise_usage_error(imported):
    with pytest.raises(UsageError, match=r"no rule is left.*9 below the score"):
        imported(*RULES, min_score=9)
    with pytest.raises(UsageError, match="unknown kind of rule 'word'"):
        imported(*RULES, kinds="word")


def test_a_non_english_pack_is_not_lemmatized_and_borrows_no_parts(imported):
    lex = imported(format_ppdb_row("NNS", "chats", "matous"), format_ppdb_row("NN", "Été", "saison"), lang="fr")
    assert get_texts(lex.paraphrases("chats")) == ["matous"]
    assert lex.paraphrases("chat") == []
    assert [sense.words for sense in lex.senses("e\u0301te\u0301")] == [["saison"]]
    with pytest.raises(lexsem.PackError, match="has no translations; `lexsem build"):
        lex.translations("chats")


def test_an_english_pack_borrows_translations(imported):
    lex = imported(*RULES)
    assert {name: part["borrowed"] for name, part in lex.info()["parts"].items()} == {
        "paraphrases": False,
        **dict.fromkeys(["translations", "vectors", "antonyms", "adjectives", "patterns"], True),
    }
    assert {"gut", "gute"} & set(get_texts(lex.translations("good")))


WORDS = st.sampled_from(
    "to not really rely of in ran running mice better Dogs leaves x | é home-buyers -lrb- aboutness saw".split()
)
PHRASES = st.lists(WORDS, min_size=1, max_size=4).map(" ".join)
LABELS = st.sampled_from(["NN", "NNS", "NP", "VP/NP", "VBD", "ADJP", "X", "S\\NP"])
SCORES = st.integers(100_000, 560_000).map(lambda numerator: numerator / 1e5)
ROWS = st.dictionaries(
    keys=st.tuples(LABELS, PHRASES, PHRASES),
    values=st.tuples(SCORES, st.sampled_from(["Equivalence", "Exclusion"])),
    min_size=1,
    max_size=25,
)


@given(ROWS)
def test_import_and_export_preserve_rules_under_the_right_lemmas(tmp_path_factory, rows):
    directory = tmp_path_factory.mktemp("round_trip")
    lines = [format_ppdb_row(*key, *value, "Independent=0.125") for key, value in rows.items()]
    (directory / "in").write_bytes("".join(lines).encode())
    with pytest.MonkeyPatch.context() as patch:  # small batches, to run the code for large files
        patch.setattr(paraphrase_writer, "_BATCH_SIZE", 7)
        patch.setattr(lemmas, "_BATCH_SIZE", 7)
        lexsem.import_ppdb(directory / "in", directory / "first")
    assert lexsem.export_ppdb(directory / "first", directory / "out.gz") == len(rows)
    lexsem.import_ppdb(directory / "out.gz", directory / "second")

    table = ParaphraseTable(lexsem.load(directory / "second").pack)
    rules = list(table.iterate_rules(0, table.part.record["counts"]["forms"]))
    assert {(rule.label, rule.phrase, rule.paraphrase): (rule.score, rule.relation) for rule in rules} == rows
    assert all(rule.probabilities == {"Independent": 0.125} for rule in rules)
    for label, phrase, _ in rows:
        stored_lemmas = {table.lemmas[int(table.get_form_entries(form))] for form in table.find_forms(phrase)}
        tag = "X" if "\\" in label else label.removesuffix("/NP")
        assert lemmatize(phrase, tag) in stored_lemmas


def test_a_built_pack_exports_rules_that_import_to_the_same_answers(demo_pack, tmp_path):
    lexsem.export_ppdb(demo_pack, tmp_path / "demo.ppdb")
    lexsem.import_ppdb(tmp_path / "demo.ppdb", tmp_path / "again")
    for word in "bug", "imprisoned", "delicious":
        assert lexsem.load(tmp_path / "again").paraphrases(word) == lexsem.load(demo_pack).paraphrases(word)
