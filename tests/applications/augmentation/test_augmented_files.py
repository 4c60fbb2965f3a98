"""Augmentation edits only prose, not labels, code, markup or annotated spans, at one rate for any line length."""

import ast
import csv
import io
import itertools
import json
import random
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lexsem
from lexsem.applications.augmentation.documents import Document, batch_chunks, split_document

OLD = "we saw the movie"
NEW = "we saw the film"
SENTENCE = "The movie was about a huge mistake in the automobile trade"
START = SENTENCE.index("automobile")
END = START + len("automobile")
SPAN = START, END


def format_csv(rows):
    content = io.StringIO()
    csv.writer(content).writerows(rows)
    return content.getvalue()


def parse_csv(content):
    return list(csv.reader(io.StringIO(content)))


@pytest.fixture
def augment_content(starter, write, tmp_path):
    """Return a function from a file's name and content to its augmented content."""

    def run_augment_file(name, content, seed=0, **options):
        starter.augment_file(write(name, content), tmp_path / "output", 1, seed, protect=["saw"], **options)
        return (tmp_path / "output").read_bytes().decode().replace("cinema", "film")  # the other choice

    return run_augment_file


@pytest.mark.parametrize("name", ["unnamed", "data.txt"])
@pytest.mark.parametrize(
    "template",
    [
        "text,label\n@,movie\n",
        "label;text\r\nmovie;@\r\n",
        "movie\ttext\nmovie\t@\n",
        "text, label\n@, movie\n",
        'A movie sample\n\ntext,label\n"Hi,\n@",movie\n',
        "Movie reviews, second batch\ntext,label\n@,movie\n",
        "Text,,\n,,\nid,text,label\n1,@,movie\nid,text,label\n2,@,movie\n",
        "Exported,2027-01-08\ntext,label\n@,movie\n",
        '\ufeff{"label": "movie", "text": "@"}\n',
        "text\n@\n",
        "id,text,How happy were you with the movie?\n1,@,very\n",
    ],
)
def test_the_format_is_detected_from_the_content_and_only_the_text_changes(augment_content, name, template):
    assert augment_content(name, template.replace("@", OLD)) == template.replace("@", NEW)


def test_the_format_of_standard_input_is_detected():
    command = [sys.executable, "-m", "lexsem", "augment", "--rate", "1", "--protect", "saw"]
    result = subprocess.run(command, input=f"text,label\n{OLD},movie\n", capture_output=True, text=True, check=True)
    assert result.stdout == f"text,label\n{NEW},movie\n"


@pytest.mark.parametrize(
    "content",
    [
        "review,label\nIt is late.,purchase\n",
        "I want it.,complaint\n",
        "I want it., complaint\nIt is late., purchase\n",
        "complaint,I want it, and soon.\npurchase,It is late.\n",
        "i want it, complaint\nit is late, purchase\n",
        "I want it.\tcomplaint\nIt is late.\tpurchase\n",
        "I want it | complaint\nIt is late | purchase\n",
        'review,label\n"One\nbig\nold\nmovie",purchase\n',
        "#fail I want it\thappy\n#win It is late\thappy\n",
        "happy, i want it\nhappy, it is late\n",
        "I want it, very happy\nIt is late, very sad\n",
        "I want it -> happy\nIt is late -> sad\n",
        "I want it    happy\nIt is late   sad\n",
        "I want it (happy)\nIt is late (sad)\n",
        "@relation movie\n@data\n",
        "type,review\ntext,a big movie\n",
        '{"review": "a big movie"}\n',
        '{"text": "a"}\n{"text": "b", "n": 1e}\n',
        '// exported today\n{"text": "a big movie"}\n',
        '[{"text": "a big movie"}]\n',
        '{\n  "text": "a big movie"\n}\n',
        "nlu:\n- intent: purchase\n  examples: |\n    - buy a movie\n    - a big one\n    - one more\n",
        "big O\nmovie B-KIND\n",
        'msgid "a big movie"\nmsgstr "un grand film"\n',
    ],
)
def test_other_structured_input_is_rejected_and_the_error_names_the_option(augment_content, tmp_path, content):
    with pytest.raises(lexsem.InputError, match="--format"):
        augment_content("unnamed", content)
    assert not (tmp_path / "output").exists()


@pytest.mark.parametrize(
    "template",
    [
        "Well, @.\nYes, @.\n",
        "For 1,000 pounds @.\n",
        '"Yes," she said, "@."\n',
        "{name} and @\n",
        "\tThen @.\n\n\tThen @.\n",
        "@; so did they\n",
        "So " * 100 + "| " + "so " * 100 + "@\n",
        "Note: @\nAnd @\n",
        "- @\n- @\n",
        "1.\t@\n2.\t@\n",
        "Customer: @\nDoctor: @\n" * 2,
        "\tSo.\n\n\tMr. Lee, @.\n\n\t“Yes!” Then @.\n",
        "---\n" + " " * 5000 + "So!\n@\n",
        "---\nThen @\n",
        "Title\n~~~~~\n@\n",
    ],
)
def test_prose_is_not_detected_as_structured_input(augment_content, template):
    assert augment_content("unnamed", template.replace("@", OLD)) == template.replace("@", NEW)


@pytest.mark.parametrize(
    "markup",
    [
        "```\n@\n```",
        "````markdown\n```\n@\n```\n````",
        "~~~python\n@\n\n@\n~~~",
        "1. Step\n   ```sh\n   @\n   ```",
        "> ```\n> @\n> ```",
        "Step\n\n    @\n    @",
        "<pre>\n@\n</pre>",
        "<!--\n@\n-->",
        "$$\n@\n$$",
        ">>> 1\n@\n",
        "$ @",
        "So.\n~~~~~~python\n@\n~~~~~~",
        "# So\n    @",
        "So:\n\n    Then @\n    @",
        ".. code-block:: sh\n  :caption: x\n\n  Then @",
        "[source,sh]\n----\n@\n----",
        "#+BEGIN_SRC sh\n@\n#+END_SRC",
        "{% highlight sh %}\n@\n{% endhighlight %}",
        "So <!-- @\n@\n--> so",
        "So [@\n@](movie)",
        "So `@\n@` so",
        "a | @\n--- | ---\nb | @",
        "So *--movie* or --kind '@' or <x>@ <y>a</y> too</x>",
        "\n---\nkind: @\n---",
        "Title: @\nKind: @",
        '{\n  "title": "@"\n}',
        "| a | @ |",
        '[id]: page "@"',
        "So --movie or -movie or (--movie) or --kind movie now",
        'So [it](movie) or ![it](a.png "@") or [[movie]]',
        'So [@](kind) or [@]{"entity": "movie"} or (@)[kind] or [@]',
        'So <kind>@</kind> or {{ @ }} or ``a ` @ too`` or f(@) or key="@ too"',
    ],
)
def test_markup_is_unchanged_in_a_file_and_in_a_string(augment_content, starter, markup):
    document = f"{markup.replace('@', OLD)}\n\nThen {OLD}.\n"
    expected = document.removesuffix(f"{OLD}.\n") + f"{NEW}.\n"
    assert augment_content("a.md", document) == expected
    assert starter.augment(document, 1, protect=["saw"]).text.replace("cinema", "film") == expected


@pytest.mark.parametrize("delimiter", ["---", "+++"])
def test_front_matter_is_unchanged(augment_content, starter, delimiter):
    front_matter = f"{delimiter}\ntitle: a huge mistake\n\nkind: the automobile\n{delimiter}\n"
    assert augment_content("unnamed", f"{front_matter}{OLD}\n") == f"{front_matter}{NEW}\n"
    assert [edit.old for edit in starter.augment(front_matter + OLD, 1, protect=["saw"]).edits] == ["movie"]


def test_an_unclosed_fence_is_reported(augment_content):
    with pytest.warns(lexsem.SkippedInputWarning, match="line 2: this block is never closed"):
        assert augment_content("a.md", f"{OLD}\n```\n{OLD}\n") == f"{NEW}\n```\n{OLD}\n"


ANNOTATION_FORMATS = {
    "spaCy": lambda start, end: {"entities": [[start, end, "KIND"]]},
    "doccano": lambda start, end: {"id": 25, "label": [[start, end, "KIND"]]},
    "Rasa": lambda start, end: {"entities": [{"start": start, "end": end, "entity": "kind", "value": "car"}]},
    "nested": lambda start, end: {"annotations": [{"result": [{"value": {"start": start, "end": end}}]}]},
    "camel case": lambda start, end: {"items": [{"startOffset": start, "endOffset": end, "label": "KIND"}]},
    "length": lambda start, end: {"mentions": [{"offset": start, "length": end - start}]},
    "SQuAD": lambda start, _: {"answers": {"text": ["automobile"], "answer_start": [start]}},
    "joined keys": lambda start, end: {"startpos": start, "endpos": end, "label": "KIND"},
    "flat": lambda start, end: {"term": "automobile", "from": start, "to": end},
}


@pytest.mark.parametrize("format", ANNOTATION_FORMATS)
def test_an_annotated_span_is_unchanged_and_its_offsets_are_shifted(augment_content, format):
    make_fields = ANNOTATION_FORMATS[format]
    record = json.loads(augment_content("a.jsonl", json.dumps(make_fields(*SPAN) | {"text": SENTENCE}) + "\n"))
    start = record["text"].index("automobile")
    assert start != START
    assert record == make_fields(start, start + len("automobile")) | {"text": record["text"]}


@pytest.mark.parametrize("encode", [json.dumps, repr])
def test_offsets_in_the_cells_of_a_table_are_shifted(augment_content, encode):
    rows = [["start", "text", "entities", "end", "label"], [START, SENTENCE, encode([(*SPAN, "KIND")]), END, "x"]]
    _, (start, text, entities, end, _) = parse_csv(augment_content("a.csv", format_csv(rows)))
    assert int(start) != START
    assert text[int(start) : int(end)] == "automobile"
    assert list(ast.literal_eval(entities)[0]) == [int(start), int(end), "KIND"]


@pytest.mark.parametrize(
    "fields",
    [
        {"entities": [[9, 10, "KIND"]]},  # tokens
        {"entities": [[START, END - 1, "KIND"]]},  # an inclusive end
        {"spans": [{"start": str(START), "end": str(END)}]},
        {"entities": "{}:{}:KIND".format(*SPAN)},
        {"start": START, "end": END},  # perhaps seconds
        {"start_time": START, "end_time": END, "label": "x"},
        {"answer_ids": list(SPAN)},
        {"scores": [["Kim", *SPAN]]},
        {"items": [{"from": str(START), "to": float(END)}]},
        {"label": {"KIND": {"automobile": [[START, END - 1]]}}},
        {"standoff": "T1\tKIND {} {}\tautomobile".format(*SPAN)},
        {"answers": f"{{'text': array(['automobile'], dtype=object), 'answer_start': array([{START}])}}"},
        {"tokens": SENTENCE.split()},
        {"tags": ["O"] * 9 + ["B-KIND", "O"]},
    ],
)
def test_unverifiable_offsets_and_the_text_before_them_are_unchanged(augment_content, fields):
    with pytest.warns(lexsem.SkippedInputWarning, match="line 1: .* cannot update"):
        record = json.loads(augment_content("a.jsonl", json.dumps({"text": SENTENCE} | fields) + "\n"))
    assert record.pop("text")[:END] == SENTENCE[:END]
    assert record == fields


def test_printed_constants_and_repeated_titles_are_read(augment_content):
    header = ["text", "start", "end", "start", "end", "label", "spans"]
    spans = [{"start": START, "end": END, "id": None}]
    row = [SENTENCE, START, END, END + 1, len(SENTENCE), "x", repr(spans)]
    _, (text, *offsets, _, printed) = parse_csv(augment_content("a.csv", format_csv([header, row])))
    start, end, next_start, next_end = map(int, offsets)
    assert (text[start:end], text[next_start:next_end]) == ("automobile", "trade")
    assert ast.literal_eval(printed) == [{"start": start, "end": end, "id": None}]
    assert start != START


def test_many_spans_do_not_freeze_a_long_text(augment_content):
    sentence = f"{SENTENCE}. "
    spans = [[START + index * len(sentence), END + index * len(sentence), "KIND"] for index in range(100)]
    record = json.loads(augment_content("a.jsonl", json.dumps({"text": sentence * 100, "entities": spans}) + "\n"))
    assert {record["text"][start:end] for start, end, _ in record["entities"]} == {"automobile"}
    assert record["text"].count(SENTENCE) < 20


def test_an_annotated_value_without_offsets_is_unchanged(augment_content):
    line = json.dumps({"text": f"{OLD} by mistake", "slots": {"kind": "movie"}}) + "\n"
    assert json.loads(augment_content("a.jsonl", line))["text"].startswith(OLD)


@given(st.sets(st.integers(0, 21), max_size=4), st.integers(0, 99), st.sampled_from(["", "😀 é "]))
def test_every_span_still_quotes_its_word(starter, tmp_path_factory, word_indices, seed, prefix):
    words = f"{SENTENCE} . {SENTENCE}".split()
    word_starts = list(itertools.accumulate((len(word) + 1 for word in words), initial=len(prefix)))
    starts = [word_starts[index] for index in sorted(word_indices)]
    quoted_words = [words[index] for index in sorted(word_indices)]
    spans = [[start, start + len(word), "KIND"] for start, word in zip(starts, quoted_words, strict=True)]
    input_path = tmp_path_factory.mktemp("spans") / "a.jsonl"
    output_path = input_path.with_name("output")
    input_path.write_text(json.dumps({"entities": spans, "text": prefix + " ".join(words)}))
    starter.augment_file(input_path, output_path, 1, seed)
    record = json.loads(output_path.read_text())
    assert [record["text"][start:end] for start, end, _ in record["entities"]] == quoted_words


def test_the_rate_does_not_depend_on_the_length_of_a_line(starter, demo_pairs):
    sentences = random.Random(0).choices([english for english, _ in demo_pairs], k=3000)
    clauses = [sentence.rstrip(".?!") for sentence in sentences]
    long_sentences = [" and ".join(batch) + "." for batch in itertools.batched(clauses, 3)]
    paragraphs = [" ".join(batch) for batch in itertools.batched(long_sentences, 5)]
    edit_counts = []
    for texts in long_sentences, paragraphs, [" ".join(paragraphs)]:
        edit_counts.append(sum(len(result.edits) for result in starter.augment_batch(texts)))
    assert max(edit_counts) > 333
    assert min(edit_counts) > 0.9 * max(edit_counts)


def test_a_long_text_is_edited_in_bounded_batches_with_correct_offsets(starter):
    text = f"{SENTENCE}. " * 10_000 + "x" * 50_000 + f" {SENTENCE}"
    chunks = list(split_document(Document(text)))
    assert sum(len(chunk.text) for chunk in chunks) == len(text)
    for batch in batch_chunks(chunks):
        assert sum(len(chunk.text) for chunk in batch) < len(text) / 2
    result = starter.augment(text)
    assert result.edits[-1].start > 0.9 * len(text)
    assert all(text[edit.start : edit.end] == edit.old for edit in result.edits)
    assert len(result.edits) <= 0.15 * len(text.split())
