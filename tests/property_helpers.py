"""Hypothesis strategies and file helpers that the property tests of several packages share."""

import csv
import io

from hypothesis import strategies as st


def make_text_strategy(pieces, min_size=0, max_size=None):
    """Return a strategy for concatenations of `min_size` to `max_size` of `pieces`."""
    return st.lists(st.sampled_from(pieces), min_size=min_size, max_size=max_size).map("".join)


def format_csv(rows, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows(rows)
    return stream.getvalue()


def write_file(path, content):
    """Write `content` with its line endings unchanged, and return `path`.

    The fixture `write` does not suit Hypothesis, which runs many examples with one function-scoped fixture.
    """
    path.write_bytes(content.encode())
    return path


# Text whose length changes under lower-casing, normalisation or tokenisation, which can shift offsets.
_CONTEXTS = make_text_strategy(
    [" ", "  ", "\t", "İ", "e\u0301", "😀", "’s", "ﬁ", "\xa0", "&amp;", "a", "“", "don't", "\xad"], max_size=6
)
# A left context, a form of the word "bug", and a right context.
BUG_USES = st.tuples(_CONTEXTS, st.sampled_from(["bug", "Bugs", "BUG"]), _CONTEXTS)
