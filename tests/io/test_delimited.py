"""Delimited tables, as spreadsheets export them and people type them, through each feature that reads one."""

import io
import json

import pytest

import lexsem
from lexsem import InputError, Report
from lexsem.builders.example_ranker import hash_sentence, read_ratings
from lexsem.builders.patterns.mining import count_ngrams
from lexsem.intensity.word_scores import load_word_scores
from lexsem.io.source import Source


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("a.tsv", 'n\ttext\tm\r\n1\t"Hi.\n""Yes"", @"\tx\r\n'),
        ("a.tsv", 'text\tlabel\n"@.\n\nMore\n"\t1\n'),
        ("a.tsv", '"n"\t"text"\n"a, b"\t"@.\nHi."\n'),
        ("a.tsv", 'text\n"Hi.\n@"\n'),
        ("a.tsv", 'n\ttext\n1\t"Hi.\t@"\n'),
        ("a.tsv", 'n\ttext\n1\t"@\n2\tso it is"\n'),  # stray quotes
        ("a.tsv", "Name, first, last\ttext\na, b\t@\n"),
        ("a.csv", "Name, first, last;text\na, b;@\n"),
        ("a.csv", 'n, text, m\n1, "Hi, @", 2\n'),
        ("a.csv", "sep=;\ntext\nHi, @\n"),
    ],
)
def test_augment_changes_only_the_text_cell(starter, write, tmp_path, name, template):
    input_path = write(name, template.replace("@", "we like the movie"))
    starter.augment_file(input_path, tmp_path / "out", 1, protect=["like"])
    assert (tmp_path / "out").read_bytes().decode() == template.replace("@", "we like the film")


def test_an_edit_has_the_line_of_its_row_and_its_offsets_in_the_cell(cli, write, tmp_path):
    input_path = write("a.tsv", '\nn\ttext\n1\t"a\nb"\n2\t"""So"", we like the movie"\n')
    cli("augment", input_path, "--rate", 1, "--protect", "like", "--edits", tmp_path / "edits")
    expected_edit = {"line": 5, "start": 18, "end": 23, "old": "movie", "new": "film"}
    assert json.loads((tmp_path / "edits").read_text()) == expected_edit


@pytest.mark.parametrize("delimiter", "\t,;")
def test_a_rated_sentence_may_span_lines_or_start_with_a_hash(write, delimiter):
    template = 'sentence|#|word|paraphrase|rating\n"A\nbug."|1|bug|virus|1\n#1 bug|2|bug|error|0\n'
    rows = read_ratings(Source(write("a.csv", template.replace("|", delimiter))), Report())
    assert [(row.sentence, row.rating) for row in rows] == [(hash_sentence("A bug."), 1), (hash_sentence("#1 bug"), 0)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("word,paraphrase,sentence,rating\nbug,virus,A bug.,1\nbug,virus,A bug.,0,5\n", "line 3: the row has 5 cells"),
        ('word,paraphrase,sentence,rating\nbug,virus,A bug.,1\nbug,virus,"A bug.,1\n', "line 3: broken CSV"),
        ("word,paraphrase,sentence,rating,start\nbug,virus,A bug.,1,inf\n", "line 2: .* a number under start"),
    ],
)
def test_an_invalid_rating_names_its_line(write, content, cause):
    with pytest.raises(InputError, match=cause):
        list(read_ratings(Source(write("a.csv", content)), Report()))


@pytest.mark.parametrize(
    "content",
    [
        ",word,score\n0,odd,NA\n1,good,3\n2,well made,2.5\n",
        "odd\tNA\ngood\t3\nwell made\t2.5\n",
        "My list,\n,\ngood,3\nwell made,2.5\n",
        "Adjectives, as I rate them\ngood 3\nwell made 2.5\n",
        '"word" "score"\n"good" 3\n"well made" 2.5\n',
        "good: 3\nwell made: 2.5\n",
        "good 3 120\nwell made 2.5 40\n",
    ],
)
def test_the_word_and_score_columns_are_detected(write, content):
    assert load_word_scores(write("a.txt", content)) == {"good": 3, "well made": 2.5}


def test_a_decimal_comma_in_a_comma_separated_row_is_an_error(write):
    with pytest.raises(InputError, match="line 2: 'good' has two numbers, 2 and 5"):
        load_word_scores(write("a.csv", "word,score\ngood,2,5\nbad,-2,5\n"))


def test_word_pairs_are_read_from_a_spreadsheet(write):
    content = 'sep=;\n"A\ndog.";dog;A pet.;pet;1\n'
    assert lexsem.read_word_pairs(write("a.csv", content)) == [("A\ndog.", (2, 5), "A pet.", (2, 5), True)]
    with pytest.raises(InputError, match="no row holds a pair"):
        lexsem.read_word_pairs(write("a.csv", "sentence,word,sentence,word,label\n"))
    with pytest.raises(InputError, match="line 1: expected a JSON object"):
        lexsem.read_word_pairs(write("a.jsonl", "null\n"))


def test_a_hold_out_file_has_two_words_per_row(cli, write, monkeypatch):
    held_out_pairs = []

    def record_hold_out(hold_out, **_):
        held_out_pairs.extend(hold_out)
        return 0

    monkeypatch.setattr(lexsem, "export_hypernyms", record_hold_out)
    status, _, _ = cli("export", "hypernyms", "-o", "-", "--hold-out", write("a.csv", "ice_cream,food,\n"))
    assert status == 0
    assert held_out_pairs == [("ice cream", "food")]
    for line in "dog animal True", "dog animal 1", "ice cream food":
        _, _, stderr = cli("export", "hypernyms", "-o", "-", "--hold-out", write("a.txt", f"cat pet\n{line}\n"))
        assert "line 2: expected just two words" in stderr


def test_the_first_line_of_ngram_counts_is_never_dropped_silently(write):
    report = Report()
    source = Source(write("a.tsv", "n-gram\tcount\ngood\t\t1999,7,1\n"))
    counts, _ = count_ngrams([source], ["good"], report)
    assert counts[0, 0] == 7
    assert report.skipped == {"header": 1}
    for count in "1,200", "1,200,000", "9" * 20:
        with pytest.raises(InputError, match=f"line 1: the count '{count}'"):
            count_ngrams([Source(write("a.tsv", f"good\t{count}\n"))], ["good"], Report())


def test_piped_queries_may_have_a_byte_order_mark_and_crlf_but_must_be_utf8(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"\xef\xbb\xbfbig \r\n\r\ngive up\r\ncaf\xe9")))
    status, stdout, stderr = cli("paraphrases", "--json", "-k", 1)
    assert [len(json.loads(line)) for line in stdout.splitlines()] == [1, 0, 1]
    assert status == 1
    assert "standard input, line 4: this is not UTF-8" in stderr


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("good\t3\nodd\tNA\nbad\t-2\n", r"1 row \(no score\): line 2, 'odd NA'"),
        ("odd,NA\ngood,3\nbad,-2\n", r"1 row \(no score\): line 1"),
        ("good,3\nbad,-2\ntotal,1\n", r"\(a total\): line 3"),
        ("good,3\nbad,-2\nGrand Total,1\nAverage,0.5\n", r"2 rows \(a total\)"),
        ("word;score\nTotal;1\ngood;3\nbad;-2\n", r"\(a total\): line 2"),
        ("good,3\nbad,-2\n,1\n", r"\(a total\): line 3"),
        ("good 3\nbad -2\nmean 0.5\n", r"\(a total\): line 3"),
        ("My adjectives\nword\tscore\ngood\t3\nbad\t-2\n", r"\(a title\): line 1"),
        ("Adjectives 2027\ngood 3\nbad -2\n", r"\(a title\): line 1"),
        ("Version 2\ngood 3\nbad -2\n", r"\(a title\): line 1"),
        ("word,score\ngood,3\nNA,2\nbad,-2\n", r"\(no word\): line 3"),
        ("word,score\nPositive\ngood,3\nNegative\nbad,-2\n", r"2 rows \(no score\)"),
        ("good,3\nbad,-2\nPositive total,3\nN,2\nTotal: 2 words\n", r"3 rows \(a total\)"),
        ("Version,2\nword,score\ngood,3\nbad,-2\n", r"\(a title\): line 1"),
    ],
)
def test_each_skipped_row_of_a_score_list_is_named(write, content, message):
    with pytest.warns(lexsem.SkippedInputWarning, match=message):
        assert load_word_scores(write("a.txt", content)) == {"good": 3, "bad": -2}


@pytest.mark.filterwarnings("error")
def test_adjectives_that_also_label_totals_are_kept(write):
    expected = {"average": -1, "good": 3, "mean": -3, "nice": 2, "superb": 5, "total": 2}
    content = "".join(f"{word}\t{score}\n" for word, score in expected.items())
    assert load_word_scores(write("a.txt", content)) == expected
