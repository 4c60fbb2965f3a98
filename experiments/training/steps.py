"""The training steps in dependency order, with the outputs and inputs of each."""

from typing import NamedTuple


class Step(NamedTuple):
    """One training script.

    `outputs` and `upstream` name artifacts: a model in `resources/models`, or `starter/PART` for a part of the starter
    pack. `data` holds glob patterns under $LEXSEM_DATA, and `labels` the names of files in `experiments/labels`.
    `caches` matches the intermediate results that the script stores in the cache directory.
    """

    script: str
    outputs: tuple[str, ...]
    upstream: tuple[str, ...]
    data: tuple[str, ...]
    labels: tuple[str, ...] = ()
    caches: tuple[str, ...] = ()

    @property
    def module(self) -> str:
        return f"experiments.training.{self.script}"


_CORPORA = ("bitext/*", "text/*")
_RESERVED_PAIRS = ("similarity/SimLex*", "similarity/MEN*.test", "similarity/MTURK*")  # read only to be excluded
_SUBSTITUTION_SETS = ("substitution/semeval2007/*", "substitution/coinco/*", *_RESERVED_PAIRS)
_PAIR_LABELS = ("model_labelled_pairs.tsv", "model_labelled_relations.tsv")
_SCORE_MODELS = ("offered", "rated", "relation")
_STARTER_PARTS = ("starter/paraphrases", "starter/translations", "starter/antonyms", "starter/vectors")
_STARTER_AND_TAGGER = (*_STARTER_PARTS, "tagger")

STEPS = (
    Step("train_tagger", ("tagger",), (), ("tagged/ewt-train*", *_CORPORA)),
    Step(
        "train_linker",
        ("linker",),
        (),
        ("alignment/*", "bitext/*"),
        caches=("Hansards.txt", "RWTH.txt", "Romanian.txt"),
    ),
    Step(
        "train_score",
        _SCORE_MODELS,
        ("tagger", "linker"),
        (*_CORPORA, "ppdb/human-r*", *_SUBSTITUTION_SETS),
        _PAIR_LABELS,
        caches=("score-examples.pickle",),
    ),
    Step("starter", _STARTER_PARTS, ("tagger", "linker", *_SCORE_MODELS), (*_CORPORA, *_RESERVED_PAIRS)),
    Step(
        "train_similarity",
        ("similarity",),
        _STARTER_PARTS,
        ("ppdb/human-r*", "similarity/MEN*.dev", "similarity/ws353*", *_RESERVED_PAIRS),
        _PAIR_LABELS,
    ),
    Step("train_senses", ("senses",), _STARTER_PARTS, ("senses/*.gold", "senses/*.ppsets")),
    Step("train_ranker", ("ranker",), _STARTER_AND_TAGGER, _SUBSTITUTION_SETS),
    Step("train_augmenter", ("accepted",), _STARTER_AND_TAGGER, _SUBSTITUTION_SETS),
    Step(
        "train_intensity",
        ("starter/patterns", "starter/adjectives"),
        _STARTER_AND_TAGGER,
        (*_CORPORA, *_RESERVED_PAIRS),
        caches=("english.txt", "uses.pickle"),
    ),
    Step(
        "train_examples",
        ("fits", "examples"),
        (*_STARTER_AND_TAGGER, "linker", *_SCORE_MODELS),
        ("bitext/*", *_SUBSTITUTION_SETS),
        ("model_labelled_examples_fitting.tsv",),
        caches=("full",),
    ),
    Step(
        "train_encoder",
        ("encoder", "headless", "coverage"),
        (*_STARTER_AND_TAGGER, "ranker"),
        _SUBSTITUTION_SETS,
        caches=("neural/evidence-*",),
    ),
)
STEP_BY_OUTPUT = {output: step for step in STEPS for output in step.outputs}
