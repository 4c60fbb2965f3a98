"""The `lexsem` command. Its subcommands parse arguments, call the library and print the results."""

import gc
import io
import os
import signal
import sys
import threading
import warnings

import click

import lexsem
from lexsem.cli import applications, builders, examples, info, intensity, neural, queries, substitute, vectors
from lexsem.cli.output import print_warning
from lexsem.io import STANDARD_STREAM
from lexsem.io.guard import guard_inputs, register_output

_EXIT_FAILURE = 1
_EXIT_INTERRUPTED = 130  # 128 + SIGINT, as in shells
# Imports and tables allocate many objects but few reference cycles, so the collector rarely needs to run.
_GC_ALLOCATION_THRESHOLD = 100_000


@click.group(
    commands=[
        builders.export_ppdb,
        applications.export_solr,
        examples.export_examples,
        examples.export_hypernyms,
        intensity.export_jjgraph,
        vectors.export_word2vec,
    ]
)
def export() -> None:
    """Export a pack in another format."""


@click.group(
    commands=[
        # Queries
        queries.list_paraphrases,
        queries.list_senses,
        queries.explain_words,
        queries.score_similarity,
        queries.list_neighbours,
        substitute.list_substitutes,
        examples.list_examples,
        info.describe_pack,
        # Adjective intensity
        intensity.compare_adjectives,
        intensity.order_adjectives,
        intensity.list_stronger,
        intensity.list_weaker,
        intensity.interpret_answers,
        # Builders
        builders.import_ppdb,
        builders.build_pack,
        builders.align_bitext,
        vectors.train_vectors,
        vectors.specialize_vectors,
        intensity.mine_patterns,
        examples.fit_ranker,
        export,
        # The `neural` extra
        neural.induce_senses,
        neural.sense_vectors,
        neural.hypernyms,
        neural.train_context2vec,
        # Applications
        applications.augment_file,
        applications.fetch_resources,
        applications.serve_explorer,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(lexsem.__version__, prog_name="lexsem")
def cli() -> None:
    """Paraphrases, word senses, substitutes and word vectors.

    Commands read a pack, which is a directory of lexical data. A starter pack is installed with lexsem. You can build
    others from PPDB (the Paraphrase Database) or from a bitext (sentences with their translations).
    """


def main(arguments: list[str] | None = None) -> int:
    """Run the command and return its exit status. A user error is printed as one line on standard error."""
    _configure_process()
    try:
        with guard_inputs(), warnings.catch_warnings(action="always", category=lexsem.SkippedInputWarning):
            warnings.showwarning = _show_warning
            register_output(STANDARD_STREAM)
            cli.main(arguments, "lexsem", standalone_mode=False)
        sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.ClickException as error:
        return _report_error(error.format_message(), error.exit_code)
    except lexsem.LexsemError as error:
        return _report_error(str(error), _EXIT_FAILURE)
    except click.Abort:
        return _report_error("interrupted", _EXIT_INTERRUPTED)
    except OSError as error:
        return _handle_output_error(error)
    # Freezing saves 0.1 s at exit, which the collector would spend on Numba's reference cycles.
    # torch's extension modules would report every frozen object as a leak.
    if "torch" not in sys.modules:
        gc.freeze()
    return 0


def _configure_process() -> None:
    """Set the output encoding, the garbage collector's threshold and the SIGTERM handler."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    gc.set_threshold(_GC_ALLOCATION_THRESHOLD)
    if threading.current_thread() is threading.main_thread():
        # Raise KeyboardInterrupt on SIGTERM too, so that a builder deletes its temporary files.
        signal.signal(signal.SIGTERM, signal.default_int_handler)


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    """Replace `warnings.showwarning`, to print `message` without its category and source location."""
    print_warning(str(message))


def _handle_output_error(error: OSError) -> int:
    """Report a failed write to standard output, unless the cause is a closed pipe. Return the exit status."""
    # Without this redirection, Python would retry the write when it flushes the stream at exit.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if isinstance(error, BrokenPipeError):
        return _EXIT_FAILURE
    return _report_error(f"cannot write the output: {error.strerror}", _EXIT_FAILURE)


def _report_error(message: str, exit_status: int) -> int:
    """Print `message` as one line on standard error, and return `exit_status`."""
    print_warning(" ".join(message.splitlines()))
    return exit_status
