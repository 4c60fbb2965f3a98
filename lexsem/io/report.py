"""The summary that a builder returns."""

from collections import Counter
from dataclasses import dataclass, field

_MAX_FILES_IN_LINE = 3


@dataclass
class Report:
    """A builder's summary of the input that it used, the input that it skipped, and what it stored.

    `str(report)` is a one-line summary, and `report.format_summary()` is the longer one that the commands print.

    Attributes
    ----------
    read : int
        The number of input rows that were used.
    skipped : collections.Counter
        The number of skipped rows for each reason.
    rules : int
        The number of rules stored. For `mine_patterns`, it is the number of matches.
    notes : list of str
        Other messages for the user, such as the parts of the previous pack that were removed.
    languages : set of str
        The language codes of the translations.
    skipped_files : dict
        The reason for each file that was not read, by file name.
    columns : dict
        A description of the columns that were read from each bitext table, by file name.
    sentences : int or None
        The number of sentences stored, or None for a builder that never stores any.

    Examples
    --------
    >>> import pathlib
    >>> import lexsem
    >>> row = "[JJ] ||| big ||| large ||| PPDB2.0Score=4.2 ||| 0-0 ||| Equivalence"
    >>> _ = pathlib.Path("rules.ppdb").write_text(row)
    >>> report = lexsem.import_ppdb("rules.ppdb", "pack")
    >>> report.read, report.rules, report.skipped.total()
    (1, 1, 0)
    """

    read: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    rules: int = 0
    notes: list[str] = field(default_factory=list)
    languages: set[str] = field(default_factory=set)
    skipped_files: dict[str, str] = field(default_factory=dict)
    columns: dict[str, str] = field(default_factory=dict)
    sentences: int | None = None

    def count_skipped(self, reason: str, row_count: int = 1) -> None:
        """Add `row_count` to the rows skipped for `reason`. A count of 0 does not create an entry."""
        if row_count:
            self.skipped[reason] += row_count

    def __str__(self) -> str:
        return "; ".join([self._format_counts(), *self._format_skipped_files()])

    def format_summary(self) -> str:
        """Return the summary that the commands print: the counts, then a line for each detail."""
        details = [*self._format_columns(), *self._format_skipped_files()]
        if self.sentences:
            details.append(
                f"stored {self.sentences:,} sentences, which anyone with the pack can read; "
                "--no-sentences leaves them out"
            )
        elif self.sentences is not None:
            details.append("stored no sentences; --sentences stores them, for examples")
        return "\n  ".join([self._format_counts(), *details])

    def _format_counts(self) -> str:
        """Return one line with the counts of used and skipped rows, and the notes."""
        languages = f" with translations in {', '.join(sorted(self.languages))}" if self.languages else ""
        clauses = [f"used {self.read:,} rows{languages}"]
        if self.skipped:
            reasons = ", ".join(f"{row_count:,} {reason}" for reason, row_count in self.skipped.items())
            clauses.append(f"skipped {self.skipped.total():,} ({reasons})")
        return "; ".join([*clauses, *self.notes])

    def _format_skipped_files(self) -> list[str]:
        return [f"skipped {name} ({reason})" for name, reason in self.skipped_files.items()]

    def _format_columns(self) -> list[str]:
        """Return one line for each distinct description in `columns`, with the files that share it."""
        files_by_columns: dict[str, list[str]] = {}
        for name, description in self.columns.items():
            files_by_columns.setdefault(description, []).append(name)
        lines = []
        for description, names in files_by_columns.items():
            if len(names) > _MAX_FILES_IN_LINE:
                names = [f"{names[0]} and {len(names) - 1:,} other files"]
            lines.append(f"{', '.join(names)}: {description}")
        return lines
