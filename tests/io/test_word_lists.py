"""Lists of words, as spreadsheets export them and people type them."""

import pytest

import lexsem
from lexsem import InputError
from lexsem.io.source import Source
from lexsem.io.word_lists import read_word_list


def test_a_list_has_one_entry_per_line(write):
    content = 'sep=,\nbig,,\n\n"Paris, Texas",,\n1,000 islands\n,,\n'
    assert read_word_list(Source(write("a.csv", content))) == ["big", "Paris, Texas", "1,000 islands"]
    for line in "big, small", "big\tadjective", '"big";"small"':
        with pytest.raises(InputError, match="line 2: expected one word or phrase"):
            read_word_list(Source(write("a.txt", f"huge\n{line}\n")))


def test_listed_words_with_no_synonym_are_named(cli, write, tmp_path):
    _, _, stderr = cli("export", "solr", "--words-file", write("a.txt", "movie\nqzxv\n"), "-o", tmp_path / "out")
    assert "nothing for 'qzxv'\n" in stderr


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Protected words\nbig\nnull\n", r"a title.*line 1"),
        ("Our glossary, 2027\n\nbig\nnull\n", r"a title.*line 1"),
        ("Keep these:\nbig\nnull\n", r"a title.*line 1"),
        ("Shop\n====\nbig\nnull\n", r"a title.*line 1"),
        ("word\nbig\nnull\n", r"a title.*line 1"),
        ("big\n#N/A\nnull\n", r"a missing value.*line 2"),
        ("big\n# colours\nnull\n", r"a comment.*line 2"),
        ("big\nnull\nTotal,2\n", r"a total.*line 3"),
    ],
)
def test_each_skipped_row_of_a_word_list_is_named(write, content, message):
    with pytest.warns(lexsem.SkippedInputWarning, match=message):
        assert read_word_list(Source(write("a.txt", content))) == ["big", "null"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("entry", ["New York", "Terms of Service", "price list", '"word"', "total"])
def test_a_first_entry_is_not_mistaken_for_a_title(write, entry):
    assert read_word_list(Source(write("a.txt", f"{entry}\nbig\n"))) == [entry.strip('"'), "big"]


def test_list_markers_are_dropped_and_a_protected_title_is_kept(write):
    source = Source(write("a.txt", "Payment terms\n- big car\n2. movie # ours\n"))
    assert read_word_list(source) == ["big car", "movie"]
    assert read_word_list(source, keep_titles=True) == ["big car", "movie", "Payment terms"]
