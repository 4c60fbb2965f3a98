"""Reading a user's file of words with signed scores."""

import pytest

import lexsem
from lexsem.intensity.word_scores import load_word_scores


@pytest.mark.parametrize(
    "content",
    [
        "good\t3\nwell made\t2.5\nawful\t-4\n",
        '\ufeffword,score\r\nGood,3\r\n\r\n"well made",2.5\r\nawful,-4',
        "word;score;note\ngood;3;\nwell_made;2,5;x\nawful;−4;\n;;\n",
        "My list\n\n,count,word,score\n0,900,good,3\n1,7,well made,2.5\n2,80,awful,-4\n3,1,odd,NA\n",
        "word,score\nodd,NA\ngood,3\nwell made,2.5\nawful,-4\n",
        "good 3,0\nwell made 2,5\nawful -4,0\n",
        "3\tgood\n2.5\twell made\n-4\tawful\n",
        "# mine\ngood 2\ngood  4\nwell made +2.5\nawful -4\n",
    ],
)
def test_common_file_formats_are_parsed(write, content):
    assert load_word_scores(write("scores.txt", content)) == {"good": 3, "well made": 2.5, "awful": -4}


def test_a_malformed_row_is_reported_with_its_line_number(write):
    with pytest.raises(lexsem.InputError, match="line 2: expected a word and its score, not 'bad' and 'x'"):
        lexsem.load(socal=write("scores.txt", "good\t3\nbad\tx\ngreat\t4\n"))
    with pytest.raises(lexsem.InputError, match="line 1: this line is neither"):
        lexsem.load(socal=write("scores.txt", "good,three\ngreat,4\n"))
