"""Reading the data sets for hypernymy in context."""

import json

import pytest

import lexsem

EXPECTED_PAIR = lexsem.WordPair("We bought tables, cheap.", (10, 16), "#1 in furniture", (6, 15), True)
JSON_FIELDS = "target_sentence", "target_span", "related_sentence", "related_span", "label"
JSON_ROW = dict(zip(JSON_FIELDS, EXPECTED_PAIR, strict=True))


@pytest.mark.parametrize(
    ("filename", "content"),
    [
        ("whic.tsv", "We bought tables, cheap.\ttable\t#1 in furniture\tfurniture\t1\n"),
        (
            "sheet.csv",
            "\ufeffsentence 1,word 1,sentence 2,word 2,label\r\n"
            '"We bought tables, cheap.",table,#1 in furniture,furniture,TRUE',
        ),
        (
            "tagged.tsv",
            "table\tfurniture\tWe bought <x>tables</x>, cheap.\t#1 in <y>furniture</y>\tforward_entailment\t0.8\n",
        ),
        (
            "pandas.csv",
            ',first sentence text,a,b,c,label\n0,"We bought tables, cheap.",table,#1 in furniture,furniture,1',
        ),
        ("untagged.tsv", "table\tfurniture\tWe bought tables, cheap.\t#1 in furniture\tForwardEntailment\n"),
        ("psts.jsonl", f"{json.dumps(JSON_ROW | {'split': 'train'})}\n\n{json.dumps(JSON_ROW | {'split': 'dev'})}\n"),
    ],
)
def test_each_format_gives_the_same_pair(write, filename, content):
    assert lexsem.read_word_pairs(write(filename, content), "train") == [EXPECTED_PAIR]


def test_the_first_row_is_a_header_only_if_it_names_columns(write):
    row = "Cats purr.\tcat\tThey keep beasts of prey.\tbeast of prey\n"
    assert len(lexsem.read_word_pairs(write("a.tsv", "word sentence\tword\thypernym sentence\thypernym\n" + row))) == 1
    with pytest.raises(lexsem.InputError, match="line 1: the label 'Y'"):
        lexsem.read_word_pairs(write("b.tsv", "Dogs bark.\tdog\tAnimals eat.\tanimal\tY\n" + row))


def test_one_sentence_may_contain_both_tags(write):
    tagged_sentence = "A <x>dog</x> saw an <y>animal</y>."
    sentence = "A dog saw an animal."
    path = write("tagged.tsv", f"dog\tanimal\t{tagged_sentence}\t{tagged_sentence}\tforward_entailment")
    assert lexsem.read_word_pairs(path) == [(sentence, (2, 5), sentence, (13, 19), True)]


def test_only_forward_entailment_is_positive(write):
    label_by_relation = {
        "forward_entailment": True,
        "reverse_entailment": False,
        "equivalence": False,
        "alternation": False,
        "other-related": False,
        "": None,
    }
    content = "".join(f"a\tb\t# <x>a</x> a\t<y>b</y>\t{relation}\n" for relation in label_by_relation)
    pairs = lexsem.read_word_pairs(write("tagged.tsv", content))
    assert [pair.label for pair in pairs] == list(label_by_relation.values())


@pytest.mark.parametrize(
    ("filename", "invalid_row", "message"),
    [
        ("a.tsv", "the old dog\tcat\tan animal\tanimal\t1", "'cat' is not a word"),
        ("a.tsv", "the old dog\tdog\tan animal\tanimal\tmaybe", "the label 'maybe'"),
        ("a.tsv", "the old dog\tdog", "expected a sentence"),
        ("a.jsonl", "[1]", "expected a JSON object"),
        ("a.jsonl", json.dumps(JSON_ROW | {"target_span": [3, 99]}), "outside the sentence"),
    ],
)
def test_an_invalid_row_is_reported_with_its_line_number(write, filename, invalid_row, message):
    valid_row = json.dumps(JSON_ROW) if filename.endswith("jsonl") else "a dog\tdog\tan animal\tanimal\t1"
    with pytest.raises(lexsem.InputError, match=f"line 2: .*{message}"):
        lexsem.read_word_pairs(write(filename, f"{valid_row}\n{invalid_row}\n"))
