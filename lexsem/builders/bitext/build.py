"""`build`, which runs the stages that turn bitext into a pack."""

import functools
import math
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from lexsem.builders.antonyms import normalize_antonym_links, write_antonyms
from lexsem.builders.bitext.align import Linking, align_shards
from lexsem.builders.bitext.cache import remove_cached_text, use_cache
from lexsem.builders.bitext.counts import CorpusCounts, sum_shard_counts
from lexsem.builders.bitext.embedding import VectorPolicy
from lexsem.builders.bitext.parts import write_paraphrases, write_translations
from lexsem.builders.bitext.phrases import count_phrases
from lexsem.builders.bitext.pivot import compute_evidence, load_entry_table, load_pivot_table, save_tables
from lexsem.builders.bitext.readers import Bitext, ReaderOptions, open_bitexts
from lexsem.builders.bitext.runner import Runner, open_runner
from lexsem.builders.bitext.sentences import write_sentences
from lexsem.builders.bitext.shards import DEFAULT_SHARD_CHARACTERS, Shard, split_into_shards
from lexsem.builders.scoring.features import FeatureExtractor
from lexsem.builders.scoring.selection import Limits, prune_evidence, score_pairs, select_best_pairs
from lexsem.errors import UsageError
from lexsem.io import Paths, StrPath
from lexsem.io.discovery import find_sources
from lexsem.io.guard import guard_inputs
from lexsem.io.progress import create_progress_bar
from lexsem.io.report import Report
from lexsem.io.source import Source
from lexsem.pack import STARTER_PATH, Pack
from lexsem.pack.tables.antonyms import AntonymLink, AntonymTable
from lexsem.pack.writer import PackWriter, write_pack
from lexsem.text.languages import ENGLISH, normalize_language_code
from lexsem.text.tagger import load_english_tagger
from lexsem.vectors.space import Vectors

_ENTRIES_PER_TASK = 20_000


@guard_inputs()
def build(
    files: Paths,
    out: StrPath,
    *,
    lang: str | None = None,
    pivot: str | None = None,
    columns: tuple[int, int] | None = None,
    tokenized: bool = False,
    links: Paths | None = None,
    swap_links: bool = False,
    links_from: int = 0,
    text: Paths | None = None,
    vectors: StrPath | Vectors | None = None,
    own_vectors: bool = False,
    antonyms: Iterable[AntonymLink] | None = None,
    hold_out: Collection[tuple[str, str]] = (),
    min_count: int | None = None,
    min_score: float = 2.6,
    top: int = 50,
    shard_size: int = DEFAULT_SHARD_CHARACTERS,
    sentences: bool | None = None,
    cache: bool | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> Report:
    """Extract paraphrases from bitext, and write them with their translations to a pack.

    Two phrases are candidate paraphrases if they are aligned to the same foreign phrase. Each candidate gets a score
    from 1 to 5 and a relation.

    Scoring uses `vectors`, or else the starter pack's. The build trains its own instead if `lang` is not English, if
    the bitext is larger than the starter pack's text, or if `own_vectors` or `text` is given.

    Parameters
    ----------
    files : path or iterable of paths
        The bitext: TSV, CSV, ``a ||| b`` lines, Moses pairs, TMX or gettext files, or directories or zip archives of
        them.
    out : path
        The pack to create or replace.
    lang : str, optional
        The code of the language to paraphrase. Defaults to that of the pack being replaced, or to "en".
    pivot : str, optional
        The code of the translations' language, for files that do not name it.
    columns : tuple of (int, int), optional
        The 1-based columns of the text and its translation in a table. By default they are detected.
    tokenized : bool, default False
        Whether the text is already tokenized, with spaces between the tokens.
    links : path or iterable of paths, optional
        Word links in Pharaoh format, to use instead of aligning: one file for each bitext, in the same order.
    swap_links : bool, default False
        Whether `links` have the translation's index first.
    links_from : {0, 1}, default 0
        The index of a sentence's first word in `links`.
    text : path or iterable of paths, optional
        More text in `lang`, on which the pack's vectors are also trained.
    vectors : path or Vectors, optional
        The vectors to score with, or a file or pack that holds them. No vectors are trained.
    own_vectors : bool, default False
        Whether to train and store vectors even if the starter pack's would be used otherwise.
    antonyms : iterable of (str, str, str), optional
        Antonyms as (lemma, lemma, part of speech), which replace the starter pack's.
    hold_out : collection of (str, str), default ()
        Word pairs to which the pack's own vectors are never fitted, so that they can be evaluated on them.
    min_count : int, optional
        How often a phrase must be aligned to be kept. Defaults to 1, to 2 from 100,000 sentence pairs, and to one more
        for each further factor of ten.
    min_score : float, default 2.6
        The score that a paraphrase needs, unless it is among its phrase's best few.
    top : int, default 50
        The maximum number of paraphrases of a phrase.
    shard_size : int, default 64_000_000
        The number of characters that are aligned together. A smaller value needs less memory, and aligns less well.
    sentences : bool, optional
        Whether the pack stores the text, which `Lexicon.examples` needs. Defaults to the setting of the pack being
        replaced, or to True.
    cache : bool, optional
        Whether to keep the word links in the pack, so that a later build aligns only the languages that changed, and
        an interrupted build resumes. Defaults to the setting of the pack being replaced, or to True.
    scheduler : str, optional
        The address of a Dask scheduler to run the build on. Every worker must be able to access `out`.
    progress : bool, default False
        Whether to show progress bars.

    Returns
    -------
    Report
        The numbers of rows used and skipped, and of rules and sentences stored.

    Raises
    ------
    UsageError
        If the options are invalid, or no two phrases share a translation.
    InputError
        If a file cannot be read as bitext, or its links do not fit it.
    ClusterError
        If the scheduler cannot be reached, or its workers cannot run the build.

    References
    ----------
    Bannard and Callison-Burch (2005). Paraphrasing with bilingual parallel corpora. ACL.

    Examples
    --------
    >>> from importlib.resources import files
    >>> import lexsem
    >>> report = lexsem.build(files("lexsem.resources") / "demo/model-written.tsv", "demo-pack")
    >>> report.read
    300
    >>> [paraphrase.text for paraphrase in lexsem.load("demo-pack").paraphrases("imprisoned")]
    ['jail', 'throw into jail']
    """
    if min(top, shard_size, 1 if min_count is None else min_count) < 1 or links_from not in (0, 1):
        raise UsageError("top, min_count and shard_size must be at least 1, and links_from 0 or 1")
    if (swap_links or links_from) and not links:
        raise UsageError("--swap-links and --links-from describe your own links; give those with --links")
    report = Report()
    link_sources = find_sources(links, report.skipped_files) if links else []
    language = None if lang is None else normalize_language_code(lang)

    with open_runner(scheduler, progress) as runner, write_pack(out, language) as pack, ExitStack() as stack:
        # Resolve the options, and open the inputs.
        options = ReaderOptions.validate_options(pack.language, pivot, columns)
        is_english = options.lang == ENGLISH
        previous_settings = pack.get_storage_settings()
        sentences = previous_settings["sentences"] if sentences is None else bool(sentences)
        cache = previous_settings["cache"] if cache is None else bool(cache)
        cache_text = cache and sentences
        if not cache_text:
            remove_cached_text(pack.cache_directory)
        bitexts = open_bitexts(files, options, report)
        if link_sources and len(link_sources) != len(bitexts):
            raise UsageError(f"give one --links file for each bitext: got {len(link_sources)} for {len(bitexts)}")
        vector_policy = VectorPolicy.from_options(options.lang, vectors, text, own_vectors, hold_out, progress)
        antonym_links = _resolve_antonyms(antonyms, is_english)
        linking = Linking(options.lang, tokenized, swap_links, links_from)
        work_directory = pack.work_directory
        runner.check_workers(work_directory)

        # Shard, align, count and pivot.
        shards = split_into_shards(
            bitexts, work_directory, report, links=link_sources, max_characters=shard_size, progress=progress
        ).shards
        if cache:
            shards = stack.enter_context(use_cache(shards, linking, pack.cache_directory, cache_text))
        align_shards(shards, linking, report, runner, resume=cache_text)
        min_count = min_count or _compute_default_min_count(report.read)
        counts = count_corpus(shards, work_directory, options.lang, min_count, runner, sentences, resume=cache_text)
        evidence_names = gather_evidence(counts, min_count, runner)
        if not evidence_names:
            raise UsageError(
                f"no paraphrases found ({report}): no two phrases share a translation; add bitext, or check --columns"
            )

        # Score the candidates.
        limits = Limits(min_count, min_score, top)
        scoring_vectors, trained = vector_policy.prepare_vectors(shards, work_directory)
        pair_names = _score_evidence(counts, evidence_names, is_english, scoring_vectors, antonym_links, limits, runner)

        def load_pair_batches() -> Iterator[np.ndarray]:
            return map(counts.load_array, pair_names)

        # Write the parts.
        input_metadata = _get_input_metadata(bitexts, link_sources)
        settings = {
            "method": "pivot",
            "pairs": report.read,
            "min_count": min_count,
            "min_score": min_score,
            "top": top,
            "tokenized": tokenized,
            "own_links": bool(links),
            "shard_size": shard_size,
            "given_vectors": vectors is not None,
            "cache": cache,
        }
        if trained:
            report.notes += vector_policy.store_vectors(
                trained, pack, input_metadata, counts, load_pair_batches(), antonym_links
            )
        if antonyms is not None:
            write_antonyms(pack.create_part("antonyms", [], {}), antonym_links)
        _write_parts(pack, input_metadata, settings, counts, load_pair_batches, is_english, sentences, runner)
        if not cache:
            shutil.rmtree(pack.cache_directory, ignore_errors=True)
        report.rules = pack.parts["paraphrases"].counts["rules"]
        report.sentences = pack.parts["sentences"].counts["sentences"] if sentences else 0
    report.notes += pack.notes
    return report


def count_corpus(
    shards: list[Shard],
    directory: Path,
    lang: str,
    min_count: int,
    runner: Runner,
    store_sentences: bool = False,
    resume: bool = False,
) -> CorpusCounts:
    """Count the phrase pairs of the aligned `shards`, and save the sums in `directory`.

    With `resume`, shards that an interrupted build has counted are not counted again.
    """
    runner.map_shards("counting phrases", functools.partial(_run_counting_task, lang, store_sentences, resume), shards)
    counts = sum_shard_counts(shards, directory, min_count, runner)
    save_tables(counts)
    return counts


def gather_evidence(counts: CorpusCounts, min_count: int, runner: Runner) -> list[str]:
    """Save the evidence for every entry's candidates, and return the names of the non-empty arrays in `counts`."""
    starts = range(0, len(counts.load_array("entries")), _ENTRIES_PER_TASK)
    names = runner.map_items("pivoting", functools.partial(_run_pivoting_task, counts, min_count), starts)
    return [name for name in names if len(counts.load_array(name))]


def _run_counting_task(
    lang: str, store_sentences: bool, resume: bool, shard_index: int, shard: Shard, _advance_progress: object
) -> None:
    settings = shard_index, lang, store_sentences
    run_stage = functools.partial(count_phrases, shard, *settings)
    if resume:
        shard.run_once("count", settings, run_stage)
    else:
        run_stage()


def _run_pivoting_task(counts: CorpusCounts, min_count: int, start: int) -> str:
    """Save the evidence for `_ENTRIES_PER_TASK` entries from `start`, and return the array's name."""
    entries = load_entry_table(counts)
    end = min(start + _ENTRIES_PER_TASK, len(entries.pos))
    evidence = compute_evidence(load_pivot_table(counts), entries, start, end)
    evidence_name = f"evidence-{start}"
    counts.save_array(evidence_name, prune_evidence(evidence, entries, min_count))
    return evidence_name


def _score_evidence(
    counts: CorpusCounts,
    evidence_names: list[str],
    is_english: bool,
    vectors: Vectors | None,
    antonyms: list[AntonymLink],
    limits: Limits,
    runner: Runner,
) -> list[str]:
    """Score the arrays `evidence_names`, save the best pairs of each in `counts`, and return the new arrays' names."""
    evidence_batches = map(counts.load_array, evidence_names)
    extractor = FeatureExtractor.from_counts(counts, is_english, evidence_batches, vectors, antonyms)
    get_extractor = runner.share_value(extractor, counts.directory / "feature extractor")
    task = functools.partial(_run_scoring_task, counts, get_extractor, limits)
    return runner.map_items("scoring", task, evidence_names)


def _run_scoring_task(
    counts: CorpusCounts, get_extractor: Callable[[], FeatureExtractor], limits: Limits, evidence_name: str
) -> str:
    """Score one array of evidence, save its best pairs, and return the new array's name."""
    extractor = get_extractor()
    pairs = score_pairs(counts.load_array(evidence_name), extractor)
    pair_name = f"scored-{evidence_name}"
    counts.save_array(pair_name, select_best_pairs(pairs, extractor.entries, limits))
    return pair_name


def _write_parts(
    pack: PackWriter,
    input_metadata: list[dict[str, object]],
    settings: dict[str, Any],
    counts: CorpusCounts,
    load_pair_batches: Callable[[], Iterable[np.ndarray]],
    is_english: bool,
    store_sentences: bool,
    runner: Runner,
) -> None:
    """Write the paraphrases and translations parts of `pack`, and with `store_sentences` the sentences part."""
    paraphrase_part = pack.create_part("paraphrases", input_metadata, settings)
    translation_part = pack.create_part("translations", input_metadata, settings)
    penn_tags = load_english_tagger().penn if is_english else ["X"]
    with create_progress_bar("writing", runner.progress, 2, "parts") as progress_bar:
        entry_mask = write_paraphrases(paraphrase_part, counts, penn_tags, load_pair_batches)
        progress_bar.update()
        row_keys = write_translations(translation_part, counts, entry_mask, settings["min_count"])
    if store_sentences:
        write_sentences(pack.create_part("sentences", input_metadata, {}), counts, penn_tags, row_keys, runner)


def _compute_default_min_count(pair_count: int) -> int:
    """Return 1 below 100,000 sentence pairs, 2 below a million, 3 below ten million, and so on."""
    return max(1, int(math.log10(max(pair_count, 1))) - 3)


def _resolve_antonyms(antonyms: Iterable[AntonymLink] | None, is_english: bool) -> list[AntonymLink]:
    """Return the user's `antonyms`, normalized, or by default the starter pack's for English and none otherwise."""
    if antonyms is not None:
        return normalize_antonym_links(antonyms, is_english)
    return AntonymTable(Pack(STARTER_PATH).get_part("antonyms")).list_links() if is_english else []


def _get_input_metadata(bitexts: list[Bitext], link_sources: list[Source]) -> list[dict[str, object]]:
    """Return the manifest's record of each input file. A file that several bitexts share is listed once."""
    bitext_sources = dict.fromkeys(source for bitext in bitexts for source in reversed(bitext.sources))
    return [source.get_metadata() for source in [*bitext_sources, *link_sources]]
