"""Fills the tables of docs/quality.md and docs/speed.md. A comment above each table names its script and title.

Each script stores its tables as it prints them. Running this module copies the stored tables into the pages.
"""

import hashlib
import re
from pathlib import Path

from experiments.support import published
from experiments.support.paths import CACHE_DIRECTORY, ROOT

PAGES = (ROOT / "docs" / "quality.md", ROOT / "docs" / "speed.md")
TABLE_DIRECTORY = CACHE_DIRECTORY / "tables"
_TABLE = re.compile(r"^<!-- (.+) -->\n(?:\|.*\n)*", re.MULTILINE)


def get_table_path(table_name: str) -> Path:
    return TABLE_DIRECTORY / f"{hashlib.sha256(table_name.encode()).hexdigest()[:12]}.md"


def store_table(table_name: str, lines: list[str]) -> None:
    TABLE_DIRECTORY.mkdir(parents=True, exist_ok=True)
    get_table_path(table_name).write_text("\n".join([f"<!-- {table_name} -->", *lines, ""]), encoding="utf-8")


def refresh_table(table: re.Match[str]) -> str:
    """Return a table with its latest measured rows, and then its published rows, which are in italics.

    A table whose script has not been run in this checkout keeps the measured rows of the page.
    """
    table_name = table[1]
    stored_path = get_table_path(table_name)
    lines = (stored_path.read_text("utf-8") if stored_path.exists() else table[0]).splitlines()
    measured_lines = [line for line in lines if not line.startswith("| *")]
    column_count = lines[2].count("---") if len(lines) > 2 else 0
    return "\n".join([*measured_lines, *published.format_rows(table_name, column_count), ""])


def main() -> None:
    for page in PAGES:
        page.write_text(_TABLE.sub(refresh_table, page.read_text(encoding="utf-8")), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
