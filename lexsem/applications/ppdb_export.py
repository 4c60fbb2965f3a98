"""Exports the rules of a pack in the format of PPDB 2.0."""

from lexsem.io import StrPath
from lexsem.io.outputs import open_atomic
from lexsem.io.progress import create_progress_bar
from lexsem.pack import Pack
from lexsem.pack.tables.paraphrases import ParaphraseTable
from lexsem.results import Rule

_FORM_BATCH_SIZE = 5000


def export_ppdb(pack: StrPath | None, out: StrPath, *, progress: bool = False) -> int:
    """Write every rule of a pack to a file in the format of the Paraphrase Database (PPDB) 2.0.

    Importing the file with `import_ppdb` gives the same rules.

    Parameters
    ----------
    pack : str, path or None
        The directory of the pack, or None for the starter pack.
    out : str or path
        The file to write. It is compressed if its name ends in .gz, .xz or .bz2.
    progress : bool, default False
        Whether to show a progress bar.

    Returns
    -------
    int
        The number of rules written.

    Raises
    ------
    PackError
        If the pack is missing or damaged.
    OutputError
        If `out` cannot be written.

    Examples
    --------
    >>> from pathlib import Path
    >>> import lexsem
    >>> _ = Path("rules.ppdb").write_text("[JJ] ||| big ||| large ||| PPDB2.0Score=4.5 ||| 0-0 ||| Equivalence")
    >>> _ = lexsem.import_ppdb("rules.ppdb", "pack")
    >>> lexsem.export_ppdb("pack", "exported.ppdb")
    1
    >>> print(Path("exported.ppdb").read_text())
    [JJ] ||| big ||| large ||| PPDB2.0Score=4.50000 ||| 0-0 ||| Equivalence
    """
    table = ParaphraseTable(Pack(pack))
    form_count = table.part.record["counts"]["forms"]
    rule_count = table.part.record["counts"]["rules"]
    with open_atomic(out) as stream, create_progress_bar("exporting", progress, rule_count, "rules") as progress_bar:
        for start in range(0, form_count, _FORM_BATCH_SIZE):
            rules = table.iterate_rules(start, min(start + _FORM_BATCH_SIZE, form_count))
            lines = list(map(format_rule, rules))
            stream.write("".join(lines))
            progress_bar.update(len(lines))
    return rule_count


def format_rule(rule: Rule) -> str:
    """Return the PPDB line for `rule`. A rule with no relation has five fields, as in PPDB 1.0."""
    features = [f"PPDB2.0Score={rule.score:.5f}"]
    features += [f"{relation}={probability:.6f}" for relation, probability in rule.probabilities.items()]
    alignment = rule.alignment or _format_complete_alignment(rule)
    fields = [f"[{rule.label}]", rule.phrase, rule.paraphrase, " ".join(features), alignment]
    if rule.relation:
        fields.append(rule.relation)
    return " ||| ".join(fields) + "\n"


def _format_complete_alignment(rule: Rule) -> str:
    """Link every word of the phrase to every word of the paraphrase, since pivoting pairs only whole phrases."""
    source_indices = range(rule.phrase.count(" ") + 1)
    target_indices = range(rule.paraphrase.count(" ") + 1)
    return " ".join(f"{source}-{target}" for source in source_indices for target in target_indices)
