"""Lexical semantics from paraphrases.

>>> import lexsem
>>> "error" in [paraphrase.text for paraphrase in lexsem.load().paraphrases("mistakes", k=3)]
True
"""

from lexsem.errors import (
    ClusterError,
    DownloadError,
    InputError,
    LexsemError,
    ModelError,
    OutputError,
    PackError,
    RequestError,
    SkippedInputWarning,
    UnknownWordError,
    UsageError,
)
lazy from lexsem.applications.estimators import Augmenter
lazy from lexsem.applications.example_export import export_examples, export_hypernyms
lazy from lexsem.applications.ppdb_export import export_ppdb
lazy from lexsem.applications.search_synonyms import export_solr
lazy from lexsem.builders.bitext.align import align
lazy from lexsem.builders.bitext.build import build
lazy from lexsem.builders.example_ranker import fit_ranker
lazy from lexsem.builders.patterns.mining import mine_patterns
lazy from lexsem.builders.ppdb.importing import import_ppdb
lazy from lexsem.intensity.jjgraph import JJGraph
lazy from lexsem.io.display import Results, to_frame
lazy from lexsem.io.downloads import catalogue, fetch
lazy from lexsem.io.report import Report
lazy from lexsem.io.version import __version__ as __version__
lazy from lexsem.lexicon import Lexicon, load
lazy from lexsem.neural.context2vec import Context2Vec as Context2Vec
lazy from lexsem.neural.context2vec_training import train_context2vec as train_context2vec
lazy from lexsem.neural.encoder import Encoder as Encoder
lazy from lexsem.neural.hypernyms import HypernymClassifier as HypernymClassifier
lazy from lexsem.neural.hypernyms import train_hypernyms as train_hypernyms
lazy from lexsem.neural.sense_vectors import SenseVectors as SenseVectors
lazy from lexsem.psts.pairs import WordPair, read_word_pairs
lazy from lexsem.results import (
    Answer,
    Augmented,
    Comparison,
    Edit,
    Entry,
    Example,
    Graded,
    Graph,
    Hypernymy,
    InducedSense,
    Inventory,
    Link,
    Neighbour,
    Node,
    Paraphrase,
    Resource,
    Rule,
    Scale,
    Sense,
    SenseNeighbour,
    Substitute,
    Tagged,
    Translation,
)
lazy from lexsem.substitution.targets import find_uses
lazy from lexsem.vectors.space import Vectors
lazy from lexsem.vectors.training import train_vectors

# The names of the `neural` extra are left out, so that `import *` and `help` work without it.
__all__ = [
    "Answer",
    "Augmented",
    "Augmenter",
    "ClusterError",
    "Comparison",
    "DownloadError",
    "Edit",
    "Entry",
    "Example",
    "Graded",
    "Graph",
    "Hypernymy",
    "InducedSense",
    "InputError",
    "Inventory",
    "JJGraph",
    "Lexicon",
    "LexsemError",
    "Link",
    "ModelError",
    "Neighbour",
    "Node",
    "OutputError",
    "PackError",
    "Paraphrase",
    "Report",
    "RequestError",
    "Resource",
    "Results",
    "Rule",
    "Scale",
    "Sense",
    "SenseNeighbour",
    "SkippedInputWarning",
    "Substitute",
    "Tagged",
    "Translation",
    "UnknownWordError",
    "UsageError",
    "Vectors",
    "WordPair",
    "align",
    "build",
    "catalogue",
    "export_examples",
    "export_hypernyms",
    "export_ppdb",
    "export_solr",
    "fetch",
    "find_uses",
    "fit_ranker",
    "import_ppdb",
    "load",
    "mine_patterns",
    "read_word_pairs",
    "to_frame",
    "train_vectors",
]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
