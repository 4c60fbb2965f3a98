"""Finds the data files that a script needs, and prints its result tables."""

import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from experiments.support import published
from experiments.support.results import store_table

_CORPUS_ADVICE = {
    "bitext/*": "Any bitext will do, such as that of `lexsem fetch europarl-fr`; the figures will differ.",
    "text/*": "Any English text will do, with one paragraph on each line; the figures will differ.",
}
_GOLD_SET_ADVICE = "`lexsem fetch gold` downloads most gold sets, and docs/quality.md lists the data."


def find_data_files(pattern: str) -> list[Path]:
    """Return the sorted paths under $LEXSEM_DATA that match `pattern`. Exit with advice if there are none."""
    data_directory = os.environ.get("LEXSEM_DATA")
    paths = sorted(Path(data_directory).glob(pattern)) if data_directory else []
    if not paths:
        sys.exit(f"This needs {pattern} in the directory $LEXSEM_DATA. {_CORPUS_ADVICE.get(pattern, _GOLD_SET_ADVICE)}")
    return paths


def get_script_name() -> str:
    """Return the name of the running script, or of its package if a package is run with `-m`."""
    script_path = Path(sys.argv[0])
    return script_path.parent.name if script_path.stem == "__main__" else script_path.stem


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]], digits: int = 1) -> None:
    """Print a Markdown table, each row as soon as it is computed, and store it for the result pages."""
    table_name = f"{get_script_name()}: {title}"
    lines = [f"| {' | '.join(header)} |", f"|{'---|' * len(header)}"]
    print(f"\n## {title}\n", *lines, sep="\n")
    for row in rows:
        cells = [f"{cell:.{digits}f}" if isinstance(cell, float) else str(cell) for cell in row]
        cells += [""] * (len(header) - len(cells))
        lines.append(f"| {' | '.join(cells)} |")
        print(lines[-1], flush=True)
    print(*published.format_rows(table_name, len(header)), sep="\n")
    if "--quick" not in sys.argv:
        store_table(table_name, lines)
