"""The cached tokeniser agrees with the one that returns spans."""

from hypothesis import given
from hypothesis import strategies as st

from lexsem.text.tokens import find_token_spans, find_token_starts, split_tokens

FRAGMENTS = [*"ab'’. ,;)-n\t\0\x1c\u0301\xa0/@:😀\ud83d", "Cannot"]


@given(st.lists(st.sampled_from(FRAGMENTS)).map("".join))
def test_split_tokens_and_their_starts_match_find_token_spans(text):
    words = split_tokens(text)
    starts = find_token_starts(text, words)
    spans = [(start, start + len(word)) for start, word in zip(starts, words, strict=True)]
    assert spans == find_token_spans(text)
