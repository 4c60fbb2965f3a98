"""Recovering the character spans of a stored sentence's tokens."""

from hypothesis import given
from hypothesis import strategies as st

from lexsem.text.corpus import Corpus
from lexsem.text.tokens import find_line_spans, normalize_text

WORD_FRAGMENTS = (
    "bug Don’t can't &amp; &quot;x&quot; a@-@b &nbsp; &#39;s e\u0301 , “ ... 😀 http://a.b/c so\xadft".split()
)
WHITESPACE_FRAGMENTS = ["\xa0", "\t", " ", " "]
LINES = st.lists(st.sampled_from(WORD_FRAGMENTS + WHITESPACE_FRAGMENTS), max_size=12).map("".join)


@given(LINES, st.booleans())
def test_spans_index_the_original_line(line, tokenized):
    tokens = Corpus.from_lines([line], tokenized=tokenized).get_sentence(0)
    spans = find_line_spans(line, True, len(tokens))
    assert len(spans) == len(tokens)
    has_escapes = "&" in line or "@-@" in line
    if not has_escapes:
        assert [normalize_text(line[start:end]) for start, end in spans] == tokens
