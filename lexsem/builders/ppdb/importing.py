"""Imports PPDB files into a pack."""

import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np

from lexsem.builders.paraphrase_writer import Forms, RecordFile, write_paraphrase_table
from lexsem.builders.ppdb.lemmas import add_lemmas
from lexsem.builders.ppdb.scan import ALIGNMENT, LABEL, PARAPHRASE, PHRASE, RELATION, RuleBatch, scan_rules
from lexsem.errors import InputError, UsageError
from lexsem.io import Paths, StrPath
from lexsem.io.discovery import find_sources
from lexsem.io.progress import create_progress_bar
from lexsem.io.report import Report
from lexsem.io.source import Source
from lexsem.kernels.string_pool import StringPool
from lexsem.kernels.threads import map_in_threads
from lexsem.pack.tables.ppdb_format import (
    LOWEST_SCORE,
    PROBABILITY_ARRAYS,
    RELATIONS,
    RULE_KINDS,
    UNLABELLED,
    parse_choices,
    parse_relation_codes,
)
from lexsem.pack.writer import PartWriter, write_pack
from lexsem.text.languages import ENGLISH, normalize_language_code

_ALIGNMENT_PATTERN = re.compile(r"[\d\s-]*|NA")
_MATCH_NOTHING = re.compile("(?!)")
_RULE_DTYPE = np.dtype(
    [("source", "u4"), ("target", "u4"), ("alignment", "u4"), ("score", "f4"), ("relation", "u1")]
    + [(name, "f4") for name in PROBABILITY_ARRAYS],
    align=True,
)
# The parameters of `convert_ppdb1_cost`.
_SCORE_RANGE = 4
_COST_SCALE = 15
_MIN_COST = -1


def import_ppdb(
    files: Paths,
    out: StrPath,
    *,
    lang: str | None = None,
    min_score: float | None = None,
    kinds: str | Iterable[str] | None = None,
    relations: str | Iterable[str] | None = None,
    progress: bool = False,
) -> Report:
    """Import files of the Paraphrase Database (PPDB), version 1.0 or 2.0, into a pack.

    Parameters
    ----------
    files : str, path or iterable of them
        The PPDB files, which may be compressed, or directories or zip archives of them.
    out : str or path
        The directory of the pack, which is created or replaced.
    lang : str, optional
        The language of the rules. The default is that of the pack being replaced, or else English.
    min_score : float, optional
        The lowest score to import. It is on the scale of PPDB 2.0, to which the scores of 1.0 are converted.
    kinds : str or iterable of str, optional
        The kinds of rule to import: "lexical", "phrasal" or "syntactic". The default is all.
    relations : str or iterable of str, optional
        The relations to import: "Equivalence", "ForwardEntailment", "ReverseEntailment", "OtherRelated",
        "Independent" or "Exclusion". The default is all, including rules with no relation.
    progress : bool, default False
        Whether to show progress bars.

    Returns
    -------
    Report
        The number of rules imported, and the number of rows that each filter left out.

    Raises
    ------
    InputError
        If a file cannot be read, or has a line that is not a PPDB rule.
    UsageError
        If a kind or relation is unknown, or no rule passes the filters.
    PackError
        If `out` is locked, or exists and is not a pack.

    References
    ----------
    Ganitkevitch, Van Durme and Callison-Burch (2013). PPDB: The Paraphrase Database. NAACL.

    Pavlick, Rastogi, Ganitkevitch, Van Durme and Callison-Burch (2015). PPDB 2.0: Better paraphrase ranking,
    fine-grained entailment relations, word embeddings, and style classification. ACL.

    Examples
    --------
    >>> from pathlib import Path
    >>> import lexsem
    >>> _ = Path("rules.ppdb").write_text("[JJ] ||| big ||| large ||| PPDB2.0Score=4.5 ||| 0-0 ||| Equivalence")
    >>> lexsem.import_ppdb("rules.ppdb", "pack").rules
    1
    >>> [paraphrase.text for paraphrase in lexsem.load("pack").paraphrases("big")]
    ['large']
    """
    report = Report()
    sources = find_sources(files, report.skipped_files)
    kinds = parse_choices(kinds, RULE_KINDS, "kind of rule") if kinds else None
    relations = parse_choices(relations, RELATIONS, "relation") if relations else None
    settings: dict[str, object] = {"method": "import", "min_score": min_score, "kinds": kinds, "relations": relations}
    language = None if lang is None else normalize_language_code(lang)
    with write_pack(out, language) as pack:
        # The storage settings that are turned off are carried over, so that a later build inherits them.
        settings |= {name: False for name, is_enabled in pack.get_storage_settings().items() if not is_enabled}
        importer = _Importer(pack.work_directory, report, min_score, kinds, relations)
        for source in sources:
            importer.add_source(source, progress)
        if not importer.rules.record_count:
            raise UsageError(f"no rule is left to import: {report}")
        with create_progress_bar("indexing", progress, 1, "part"):
            part = pack.create_part("paraphrases", [source.get_metadata() for source in sources], settings)
            importer.write_part(part, pack.language)
    report.notes += pack.notes
    return report


def compute_scores(features: dict[str, np.ndarray]) -> np.ndarray:
    """Return the PPDB 2.0 score of each rule or, where that is missing, its converted PPDB 1.0 score.

    A missing 1.0 score is the sum of the two directional costs, or twice the only one present, or else infinite.
    """
    costs = features["ppdb1_cost"]
    forward_costs = features["forward_cost"]
    backward_costs = features["backward_cost"]
    for fallback in (forward_costs + backward_costs, 2 * forward_costs, 2 * backward_costs, np.inf):
        costs = np.where(np.isnan(costs), fallback, costs)
    return np.where(np.isnan(features["score"]), convert_ppdb1_cost(costs), features["score"])


def convert_ppdb1_cost(costs: np.ndarray) -> np.ndarray:
    """Map PPDB 1.0 scores, which are sums of two negative log probabilities, to the scale of 2.0.

    A cost of 0 gives the score 5, and an infinite cost gives `LOWEST_SCORE`.
    """
    return LOWEST_SCORE + _SCORE_RANGE * np.exp(-costs.clip(_MIN_COST) / _COST_SCALE)


class _Importer:
    """Collects the rules that pass the filters in a temporary file, with their strings replaced by pool ids."""

    def __init__(
        self,
        work_directory: Path,
        report: Report,
        min_score: float | None,
        kinds: list[str] | None,
        relations: list[str] | None,
    ) -> None:
        self.report = report
        self.min_score = min_score
        self.kinds = kinds
        self.relations = relations
        self.rules = RecordFile(work_directory / "rules", _RULE_DTYPE)
        self.form_pool = StringPool()
        self.label_pool = StringPool()
        self.alignment_pool = StringPool()
        # The id of a relation is its code, and the ids after those mean no relation. Any other string is an error.
        self.relation_pool = StringPool()
        self.relation_pool.add_texts([*RELATIONS, "", "NA"])
        # The columns to store. An optional one is added once a rule has a value for it.
        self.column_dtypes: dict[str, type] = {"score": np.float32}

    def add_source(self, source: Source, progress: bool) -> None:
        """Add the rules of one file. One thread adds the batches in order, while the next ones are scanned."""
        with create_progress_bar(source.name, progress, unit="rows") as progress_bar:
            for row_count in map_in_threads(partial(self._add_batch, source), scan_rules(source), max_thread_count=1):
                progress_bar.update(row_count)

    def write_part(self, part: PartWriter, language: str) -> None:
        """Lemmatise the forms, write the paraphrases part, and complete the report."""
        labels = self.label_pool.strings.tolist()
        rule_counts = np.zeros(len(self.form_pool), np.uint32)
        for records in self.rules.iterate_batches():
            np.add.at(rule_counts, records["source"], np.uint32(1))
        lemma_ids, pos_codes = add_lemmas(self.form_pool, labels, english=language == ENGLISH)
        forms = Forms(lemma_ids, pos_codes, rule_counts)
        part.add_strings("alignments", self.alignment_pool.strings.tolist())
        self.column_dtypes["alignment"] = np.min_scalar_type(len(self.alignment_pool)).type
        duplicate_count = write_paraphrase_table(part, self.form_pool, labels, forms, self.rules, self.column_dtypes)
        self.report.count_skipped("repeated", duplicate_count)
        self.report.read = self.report.rules = part.counts["rules"]

    def _add_batch(self, source: Source, batch: RuleBatch) -> int:
        """Append the rules of `batch` that pass the filters. Return the number of rows, including the others."""
        relation_ids = _intern_field(
            self.relation_pool, source, batch, RELATION, _MATCH_NOTHING, "one of PPDB's relations"
        )
        relation_codes = np.minimum(relation_ids, UNLABELLED)
        alignment_ids = _intern_field(self.alignment_pool, source, batch, ALIGNMENT, _ALIGNMENT_PATTERN, "an alignment")
        scores = compute_scores(batch.features)
        keep_mask = self._apply_filters(batch, relation_codes, scores)

        spans = batch.spans[keep_mask]
        label_ids = self.label_pool.add_spans(batch.data, spans[:, LABEL])
        records = np.zeros(len(spans), _RULE_DTYPE)
        records["source"] = self.form_pool.add_spans(batch.data, spans[:, PHRASE], label_ids)
        records["target"] = self.form_pool.add_spans(batch.data, spans[:, PARAPHRASE], label_ids)
        records["alignment"] = alignment_ids[keep_mask]
        records["score"] = scores[keep_mask]
        records["relation"] = relation_codes[keep_mask]
        if (records["relation"] != UNLABELLED).any():
            self.column_dtypes["relation"] = np.uint8
        for name in PROBABILITY_ARRAYS:
            records[name] = batch.features[name][keep_mask]
            if name not in self.column_dtypes and not np.isnan(records[name]).all():
                self.column_dtypes[name] = np.float32
        self.rules.append_records(records)
        return len(keep_mask)

    def _apply_filters(self, batch: RuleBatch, relation_codes: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Return a mask of the rows that pass every filter. Report each other row under the first that it fails."""
        is_filled = batch.spans[:, :, 1] > batch.spans[:, :, 0]
        pass_masks = {"with an empty field": is_filled[:, LABEL] & is_filled[:, PHRASE] & is_filled[:, PARAPHRASE]}
        if self.min_score is not None:
            pass_masks["below the score"] = scores >= np.float32(self.min_score)
        if self.kinds:
            pass_masks["of another kind"] = np.isin(batch.kinds, [RULE_KINDS.index(kind) for kind in self.kinds])
        if self.relations:
            pass_masks["of another relation"] = np.isin(relation_codes, parse_relation_codes(self.relations))
        keep_mask = np.ones(len(scores), bool)
        for skip_reason, pass_mask in pass_masks.items():
            self.report.count_skipped(skip_reason, int((keep_mask & ~pass_mask).sum()))
            keep_mask &= pass_mask
        return keep_mask


def _intern_field(
    pool: StringPool, source: Source, batch: RuleBatch, field: int, valid_pattern: re.Pattern[str], description: str
) -> np.ndarray:
    """Return the pool id of one field of each row, for a field with few distinct values.

    A value that is new to `pool` must match `valid_pattern`. If not, the error says that it is not `description`.
    """
    previous_size = len(pool)
    ids = pool.add_spans(batch.data, batch.spans[:, field])
    for new_id in range(previous_size, len(pool)):
        value = pool.strings[new_id]
        if not valid_pattern.fullmatch(value):
            line_number = int(batch.line_numbers[np.argmax(ids == new_id)])
            raise InputError(source, f"{value[:60]!r} is not {description}", line_number)
    return ids
