"""Streams the sense-tagged corpus and the hypernym data set to JSON Lines or Parquet."""

import itertools
import json
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from lexsem.components import Components
from lexsem.errors import UsageError, format_missing_extra
from lexsem.io import StrPath
from lexsem.io.arguments import check_integer_range, make_limit_slice
from lexsem.io.guard import guard_inputs
from lexsem.io.outputs import open_atomic, replace_atomically
from lexsem.io.progress import create_progress_bar, track_progress
from lexsem.io.wordnet import WordNet
from lexsem.pack import Pack
from lexsem.psts.hypernyms import generate_instances
from lexsem.text.pos import parse_coarse_pos

Row = dict[str, Any]

_PARQUET_ROW_GROUP_SIZE = 50_000
_MAX_INSTANCES_PER_PAIR = 10_000
_NON_JSON_SUFFIXES = frozenset({".csv", ".tsv", ".parquet"})


@guard_inputs()
def export_examples(
    pack: StrPath | None,
    out: StrPath,
    *,
    k: int | None = None,
    pos: str | None = None,
    min_score: float = 0,
    progress: bool = False,
) -> int:
    """Write the example sentences of every paraphrase pair in a pack, one example per row.

    A row has ``word``, ``pos``, ``paraphrase`` and the fields of an `Example`.

    Parameters
    ----------
    pack : path or None
        A pack that was built from a bitext. None is the starter pack, which has no sentences.
    out : path
        The output file. It is Parquet if its name ends in ``.parquet``, which needs the ``parquet`` extra. Otherwise
        it is JSON Lines, compressed if the name ends in ``.gz``.
    k : int, optional
        The maximum number of examples for each pair, best first. By default, up to 10,000.
    pos : str, optional
        Export only the pairs with this part of speech.
    min_score : float, default 0
        Export only the pairs with at least this paraphrase score.
    progress : bool, default False
        Whether to show a progress bar on a terminal.

    Returns
    -------
    int
        The number of rows written.

    Raises
    ------
    PackError
        If the pack has no sentences.
    UsageError
        If no example qualifies, or the suffix of `out` names an unsupported format.

    References
    ----------
    Cocos & Callison-Burch (2019). Paraphrase-Sense-Tagged Sentences.

    Examples
    --------
    >>> import json
    >>> from importlib.resources import files
    >>> from pathlib import Path
    >>> import lexsem
    >>> report = lexsem.build(files("lexsem.resources") / "demo/model-written.tsv", "demo-pack")
    >>> lexsem.export_examples("demo-pack", "examples.jsonl", k=1, pos="n") > 0
    True
    >>> list(json.loads(Path("examples.jsonl").read_bytes().splitlines()[0]))
    ['word', 'pos', 'paraphrase', 'sentence', 'span', 'pivot', 'language', 'pmi', 'score', 'agreeing']
    """
    finder = Components(Pack(pack)).example_finder
    tagged_pairs = finder.iterate_all_examples(make_limit_slice(k).stop, pos and parse_coarse_pos(pos), min_score)
    rows = (
        {"word": pair.word, "pos": pair.pos, "paraphrase": pair.paraphrase, **vars(example)}
        for pair in tagged_pairs
        for example in pair.examples
    )
    return _write_rows(rows, out, progress)


@guard_inputs()
def export_hypernyms(
    pack: StrPath | None,
    out: StrPath,
    *,
    wordnet: StrPath | None = None,
    k: int = 5,
    hold_out: Collection[tuple[str, str]] = (),
    seed: int = 0,
    progress: bool = False,
) -> int:
    """Write a data set of noun pairs in context, labelled for hypernymy.

    Each pair of nouns that the pack lists as paraphrases and WordNet relates gives instances from its examples. A row
    has ``target`` and ``related``, each with its ``_sentence`` and ``_span``; the WordNet ``relation``, or
    ``other sense``; ``label``, which is true if ``related`` is a hypernym of ``target`` there; and ``split``. No word
    is in two splits.

    Parameters
    ----------
    pack : path or None
        An English pack that was built from a bitext. None is the starter pack, which has no sentences.
    out : path
        The output file, in one of the formats of `export_examples`.
    wordnet : path, optional
        The directory of WordNet 3's data files. By default ``$LEXSEM_WORDNET``, or that of Debian's ``wordnet-base``.
    k : int, default 5
        The maximum number of instances of each kind for one pair, from 1 to 10,000.
    hold_out : collection of (str, str), optional
        Word pairs to leave out in either order, such as those of a test set. Case is ignored.
    seed : int, default 0
        The random seed of the train, dev and test split.
    progress : bool, default False
        Whether to show a progress bar on a terminal.

    Returns
    -------
    int
        The number of rows written.

    Raises
    ------
    InputError
        If WordNet's files are missing or malformed.
    PackError
        If the pack has no sentences.
    UsageError
        If the pack is not English, no instance qualifies, or the suffix of `out` names an unsupported format.

    References
    ----------
    Cocos & Callison-Burch (2019). Paraphrase-Sense-Tagged Sentences.

    Examples
    --------
    This uses a WordNet of two synsets, in which "insect" is the hypernym of "bug".

    >>> from importlib.resources import files
    >>> from pathlib import Path
    >>> import lexsem
    >>> report = lexsem.build(files("lexsem.resources") / "demo/model-written.tsv", "demo-pack")
    >>> Path("wordnet").mkdir()
    >>> with open("wordnet/data.noun", "w") as stream:
    ...     print("00000001 05 n 01 insect 0 000 | gloss", file=stream)
    ...     print("00000002 05 n 01 bug 0 001 @ 00000001 n 0000 | gloss", file=stream)
    >>> lexsem.export_hypernyms("demo-pack", "hypernyms.jsonl", wordnet="wordnet", k=1)
    2
    >>> [pair.label for pair in lexsem.read_word_pairs("hypernyms.jsonl")]
    [True, False]
    """
    check_integer_range(1, _MAX_INSTANCES_PER_PAIR, k=k)
    finder = Components(Pack(pack)).example_finder
    if not finder.lookup.is_english:
        raise UsageError("the hypernym data set needs an English pack, because WordNet is English")
    database = WordNet(wordnet)
    held_out_pairs = {(first_word.lower(), second_word.lower()) for first_word, second_word in hold_out}
    instances = generate_instances(finder, database, k, held_out_pairs, seed)
    return _write_rows((instance._asdict() for instance in instances), out, progress)


def _write_rows(rows: Iterator[Row], output_path: StrPath, progress: bool) -> int:
    """Write `rows` in the format that the suffix of `output_path` selects, and return their count."""
    path = Path(str(output_path).lower())
    is_parquet = path.suffix == ".parquet"
    if not is_parquet and not _NON_JSON_SUFFIXES.isdisjoint(path.suffixes[-2:]):
        raise UsageError(f"cannot write {output_path}: end the name in .jsonl, .jsonl.gz or .parquet")
    write_file = _write_parquet if is_parquet else _write_json_lines
    with create_progress_bar("exporting", progress, unit="rows") as progress_bar:
        return write_file(track_progress(_require_rows(rows), progress_bar), output_path)


def _require_rows(rows: Iterator[Row]) -> Iterator[Row]:
    """Yield `rows` unchanged, or raise `UsageError` if there are none."""
    first_row = next(rows, None)
    if first_row is None:
        raise UsageError("there is nothing to export: no pair has examples that qualify")
    yield first_row
    yield from rows


def _write_json_lines(rows: Iterable[Row], output_path: StrPath) -> int:
    """Write `rows` as JSON Lines, and return their count."""
    encode_json = json.JSONEncoder(ensure_ascii=False).encode
    row_count = 0
    with open_atomic(output_path) as stream:
        for row in rows:
            # JSON allows these Unicode line separators unescaped, but some readers split lines at them.
            line = encode_json(row).replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085")
            stream.write(line + "\n")
            row_count += 1
    return row_count


def _write_parquet(rows: Iterator[Row], output_path: StrPath) -> int:
    """Write `rows` as Parquet, and return their count. The schema is inferred from the first row group."""
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise UsageError(format_missing_extra("pyarrow", "parquet")) from None
    row_groups = map(pyarrow.Table.from_pylist, itertools.batched(rows, _PARQUET_ROW_GROUP_SIZE))
    row_count = 0
    with replace_atomically(output_path) as temporary_path:
        first_group = next(row_groups)
        with pyarrow.parquet.ParquetWriter(temporary_path, first_group.schema, compression="zstd") as writer:
            for row_group in itertools.chain([first_group], row_groups):
                writer.write_table(row_group)
                row_count += len(row_group)
    return row_count
