"""Defines the benchmark of each feature: its input, its API call, command and HTTP request, and its peer."""

import urllib.parse
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from experiments.benchmarks import inputs, peers
from experiments.benchmarks.inputs import HYPERNYM_MODEL_PATH, INDUCTION_WORD, INPUT_PACK_PATH
from experiments.benchmarks.server import encode_request, encode_substitutes_request
from experiments.labels.examples import FULL_PACK_PATH
from experiments.support.paths import CACHE_DIRECTORY

OUTPUT_PATH = str(CACHE_DIRECTORY / "made")
_SKIP_GRAM_SETTINGS = {"dim": 300, "window": 5, "negative": 10, "sample": 1e-5, "epochs": 5}
_ENCODER_SETUP = "lexicon = lexsem.load(encoder=True)"


@dataclass(frozen=True)
class Feature:
    """The benchmark of one feature. An interface that is None is not measured.

    Attributes
    ----------
    size, unit
        The size of the smaller input, and what it counts.
    make_input
        Returns the input of a given size: a list of items, or a path.
    api_source
        One line of code that processes the input, which is in the variable `items`.
    command
        The arguments of `lexsem`. `{}` stands for the input path, and `OUT` for `OUTPUT_PATH`. A list of items goes
        to standard input.
    encode_request
        Returns the HTTP request for one item.
    peer
        The tool to compare with.
    setup_source
        Untimed code that runs after `import lexsem` and before `api_source`.
    server_options
        The options of `lexsem serve`.
    """

    size: int
    unit: str
    make_input: Callable[[int], Any]
    api_source: str
    command: str | None = None
    encode_request: Callable[[Any], bytes] | None = None
    peer: peers.Peer | None = None
    setup_source: str = "lexicon = lexsem.load()"
    server_options: tuple[str, ...] = ()

    def format_arguments(self, input_path: object) -> list[str]:
        """Return the arguments of `command`, with its placeholders replaced."""
        return [argument.replace("OUT", OUTPUT_PATH).format(input_path) for argument in self.command.split()]


def _make_get_encoder(route: str, *parameter_names: str) -> Callable[[Any], bytes]:
    """Return a function that encodes an item as a GET request. With several parameters, an item is a tuple."""

    def encode_get_request(item: Any) -> bytes:
        values = item if len(parameter_names) > 1 else [item]
        parameters = dict(zip(parameter_names, values, strict=True))
        return encode_request(f"{route}?{urllib.parse.urlencode(parameters, doseq=True)}")

    return encode_get_request


def _define_word_query(name: str, **overrides: Any) -> Feature:
    """Define a query on single words, whose `Lexicon` method, command and route are all called `name`."""
    feature = Feature(
        size=100,
        unit="words",
        make_input=inputs.sample_words,
        api_source=f"list(map(lexicon.{name}, items))",
        command=name,
        encode_request=_make_get_encoder(name, "word"),
    )
    return replace(feature, **overrides)


def _define_pair_query(
    name: str, make_input: Callable[[int], Any], route_parameters: tuple[str, ...] = (), **overrides: Any
) -> Feature:
    """Define a query on pairs, whose method, command and route are called `name`. The route is optional."""
    feature = Feature(
        size=30,
        unit="pairs",
        make_input=make_input,
        api_source=f"[lexicon.{name}(*pair) for pair in items]",
        command=name,
        encode_request=_make_get_encoder(name, *route_parameters) if route_parameters else None,
    )
    return replace(feature, **overrides)


def _define_file_task(
    size: int,
    unit: str,
    make_input: Callable[[int], str],
    api_source: str,
    command: str | None = None,
    peer: peers.Peer | None = None,
) -> Feature:
    """Define a task that reads the path in `items`. The import of Numba is not timed."""
    setup_source = f"import numba; OUT = {OUTPUT_PATH!r}"
    return Feature(size, unit, make_input, api_source, command, peer=peer, setup_source=setup_source)


def _define_vector_training(method: str, peer: peers.Peer | None = None) -> Feature:
    """Define the training of vectors with `method`, under the settings that the gensim peer uses."""
    api_source = (
        f"lexsem.train_vectors(items, OUT + '.bin', tokenized=True, method={method!r}, **{_SKIP_GRAM_SETTINGS})"
    )
    options = " ".join(f"--{name}={value}" for name, value in (_SKIP_GRAM_SETTINGS | {"method": method}).items())
    command = f"train {{}} --tokenized {options} -o OUT.bin"
    return _define_file_task(500_000, "tokens", inputs.prepare_tokenized_file, api_source, command, peer)


def _define_vector_loading(suffix: str) -> Feature:
    make_input = partial(inputs.prepare_random_vectors, suffix=suffix)
    return _define_file_task(20_000, "words", make_input, "lexsem.Vectors.load(items)", peer=peers.GENSIM_LOAD_VECTORS)


_CLUSTERING = Feature(
    size=20,
    unit="lists of 30",
    make_input=inputs.sample_paraphrase_lists,
    api_source="list(map(lexicon.cluster, items))",
)
_NEIGHBOURS = Feature(
    size=1000,
    unit="words",
    make_input=inputs.sample_words,
    api_source="lexicon.vectors.neighbours(items)",
    command="neighbours",
    peer=peers.GENSIM_MOST_SIMILAR,
)
_SUBSTITUTION = Feature(
    size=100,
    unit="sentences",
    make_input=inputs.sample_substitution_targets,
    api_source="[[substitute.sense for substitute in result] for result in lexicon.substitutes_batch(items)]",
    command="substitute",
    encode_request=encode_substitutes_request,
    peer=peers.DISTILBERT_FILL_MASK,
)
_AUGMENTATION = Feature(
    size=2000,
    unit="sentences",
    make_input=inputs.read_sentences,
    api_source="list(lexicon.augment_batch(items))",
    command="augment",
    peer=peers.NLPAUG_AUGMENTER,
)
_SPECIALIZED_WORD_COUNT = 4754  # a tenth of the starter pack's vocabulary

# The keys are the row labels, and the names that `make bench ONLY=...` selects by prefix.
FEATURES = {
    "paraphrases": _define_word_query("paraphrases", peer=peers.NLTK_SYNONYMS),
    "senses": _define_word_query("senses", peer=peers.NLTK_SYNONYMS),
    "explain": _define_word_query("explain"),
    "graph": _define_word_query("graph", command=None),
    "suggest": _define_word_query(
        "suggest", size=20, make_input=inputs.sample_misspellings, command=None, peer=peers.DIFFLIB_CLOSE_MATCHES
    ),
    "cluster": _CLUSTERING,
    "cluster, spectral": replace(
        _CLUSTERING,
        api_source="[lexicon.cluster(words, method='spectral', similarity='vectors') for words in items]",
        peer=peers.SKLEARN_SPECTRAL,
    ),
    "cluster, HGFC": replace(_CLUSTERING, api_source="[lexicon.cluster(words, method='hgfc') for words in items]"),
    "similarity": _define_pair_query(
        "similarity", inputs.sample_word_pairs, ("one", "other"), size=100, peer=peers.NLTK_WU_PALMER
    ),
    "neighbours": _NEIGHBOURS,
    "neighbours, a call for each": replace(
        _NEIGHBOURS, api_source="list(map(lexicon.vectors.neighbours, items))", command=None
    ),
    "substitutes": _SUBSTITUTION,
    "substitutes, a call for each": replace(
        _SUBSTITUTION,
        api_source="[lexicon.substitutes(*target) for target in items]",
        command=None,
        encode_request=None,
    ),
    "augment": _AUGMENTATION,
    "augment, a call for each": replace(
        _AUGMENTATION,
        size=200,
        api_source="list(map(lexicon.augment, items))",
        command=None,
        encode_request=lambda text: encode_request("augment", {"text": text}),
    ),
    "compare": _define_pair_query("compare", inputs.sample_adjective_pairs, ("one", "other")),
    "answer": _define_pair_query("answer", inputs.sample_questions_and_answers),
    "stronger": _define_word_query("stronger", size=30, make_input=inputs.sample_adjectives, encode_request=None),
    "scale, of one word": _define_word_query("scale", size=30, make_input=inputs.sample_adjectives),
    "scale": _define_word_query("scale", size=30, unit="lists of 12", make_input=inputs.sample_adjective_lists),
    "examples": _define_pair_query(
        "examples",
        inputs.sample_full_pack_pairs,
        ("word", "paraphrase"),
        setup_source=f"lexicon = lexsem.load({str(FULL_PACK_PATH)!r})",
        command=f"examples --pack {FULL_PACK_PATH}",
        server_options=("--pack", str(FULL_PACK_PATH)),
    ),
    "substitutes, with the encoder": replace(
        _SUBSTITUTION,
        size=20,
        command="substitute --encoder",
        peer=peers.ROBERTA_FILL_MASK,
        setup_source=_ENCODER_SETUP,
        server_options=("--encoder",),
    ),
    "induce": Feature(
        size=20,
        unit="uses",
        make_input=inputs.sample_induction_sentences,
        api_source=f"lexicon.induce({INDUCTION_WORD!r}, items)",
        command=f"induce {INDUCTION_WORD}",
        setup_source=_ENCODER_SETUP,
    ),
    "hypernyms predict": Feature(
        size=20,
        unit="pairs",
        make_input=inputs.prepare_hypernym_pairs,
        api_source="model.predict_batch(items)",
        command=f"hypernyms predict {HYPERNYM_MODEL_PATH} --pairs -",
        setup_source=f"model = lexsem.HypernymClassifier.load({str(HYPERNYM_MODEL_PATH)!r})",
    ),
    "import-ppdb": _define_file_task(
        size=100_000,
        unit="rows",
        make_input=inputs.prepare_rule_file,
        api_source="lexsem.import_ppdb(items, OUT)",
        command="import-ppdb {} -o OUT",
        peer=peers.NLPAUG_PPDB_READER,
    ),
    "export ppdb": _define_file_task(
        size=100_000,
        unit="rows",
        make_input=inputs.import_input_pack,
        api_source="lexsem.export_ppdb(items, OUT + '.txt')",
        command="export ppdb --pack {} -o OUT.txt",
    ),
    "align": _define_file_task(
        size=10_000,
        unit="pairs",
        make_input=inputs.prepare_bitext_file,
        api_source="list(lexsem.align(items, tokenized=True))",
        command="align --tokenized {}",
        peer=peers.EFLOMAL_STEMMED,
    ),
    "build": _define_file_task(
        size=10_000,
        unit="pairs",
        make_input=inputs.prepare_bitext_file,
        api_source="lexsem.build(items, OUT, cache=False)",
        command="build {} --no-cache -o OUT",
    ),
    "train, skip-gram": _define_vector_training("sgns", peers.GENSIM_SKIP_GRAM),
    "train, Pseudofit": _define_vector_training("pseudofit"),
    "load vectors, text": _define_vector_loading(".vec"),
    "load vectors, binary": _define_vector_loading(".bin"),
    "export word2vec": _define_file_task(
        size=20_000,
        unit="words",
        make_input=partial(inputs.prepare_random_vectors, suffix=".bin"),
        api_source="lexsem.Vectors.load(items).save(OUT + '.vec')",
        command="export word2vec --vectors {} -o OUT.vec",
        peer=peers.GENSIM_CONVERT_VECTORS,
    ),
    "specialize, retrofitting": _define_file_task(
        size=_SPECIALIZED_WORD_COUNT,
        unit="words",
        make_input=inputs.write_plain_vectors,
        api_source="lexsem.load().specialize(items, 'retrofit').save(OUT + '.bin')",
        command="specialize {} --method retrofit -o OUT.bin",
    ),
    "mine": _define_file_task(
        size=1_500_000,
        unit="tokens",
        make_input=inputs.prepare_tokenized_file,
        api_source="lexsem.mine_patterns(items, OUT)",
        command="mine {} -o OUT",
    ),
    "export solr": _define_file_task(
        size=200,
        unit="sentences",
        make_input=inputs.prepare_sentence_file,
        api_source="lexsem.export_solr(None, OUT + '.txt', text=items)",
        command="export solr --text {} -o OUT.txt",
    ),
    "specialize, PARAGRAM": _define_file_task(
        size=_SPECIALIZED_WORD_COUNT,
        unit="words",
        make_input=inputs.write_plain_vectors,
        api_source="lexsem.load().specialize(items).save(OUT + '.bin')",
        command="specialize {} -o OUT.bin",
    ),
    "senses --all": _define_file_task(
        size=10_000,
        unit="pairs built",
        make_input=inputs.build_input_pack,
        api_source="list(lexsem.load(items).all_senses())",
        command="senses --all --pack {}",
    ),
    "export examples": _define_file_task(
        size=1000,
        unit="pairs built",
        make_input=inputs.build_input_pack,
        api_source="lexsem.export_examples(items, OUT + '.jsonl', k=10)",
        command="export examples --pack {} -k 10 -o OUT.jsonl",
    ),
    "export hypernyms": _define_file_task(
        size=5000,
        unit="pairs built",
        make_input=inputs.build_input_pack,
        api_source="lexsem.export_hypernyms(items, OUT + '.jsonl')",
        command="export hypernyms --pack {} -o OUT.jsonl",
    ),
    "fit-ranker": _define_file_task(
        size=100,
        unit="ratings",
        make_input=inputs.write_ratings,
        api_source=f"lexsem.fit_ranker(items, {str(INPUT_PACK_PATH)!r})",
        command=f"fit-ranker {{}} -o {INPUT_PACK_PATH}",
    ),
}
