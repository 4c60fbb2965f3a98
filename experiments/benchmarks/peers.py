"""The peer tools that lexsem is compared with, each as source code that runs in its own process.

A peer does the same task on the same input, in batches if it can. A feature that no tool matches has no peer.
"""

import os
import shutil
import sys
from typing import NamedTuple

from experiments.benchmarks.timing import SCRIPT_DIRECTORY, ProgramMeasurement, measure_program
from experiments.datasets.wordnet import WORDNET_DIRECTORY
from experiments.support.paths import CACHE_DIRECTORY, ROOT

OUTPUT_PATH = str(CACHE_DIRECTORY / "peer-output")
REVERSE_LINKS_PATH = f"{OUTPUT_PATH}2"  # eflomal writes its forward links to OUTPUT_PATH
_VOCABULARY_PATH = CACHE_DIRECTORY / "vocabulary.txt"
# Written by `inputs.write_plain_vectors`; the number is the size of the starter pack's vocabulary.
_VECTORS_PATH = CACHE_DIRECTORY / "plain-47540.bin"
_NLTK_DATA_DIRECTORY = CACHE_DIRECTORY / "nltk_data"
_GENSIM_INTERPRETER = os.environ.get("LEXSEM_GENSIM_PYTHON") or str(ROOT / "build/gensim/bin/python")
_STEM_LENGTH = 5  # in letters, as in lexsem's aligner
_WORDNET_LEXNAME_COUNT = 45


class Peer(NamedTuple):
    """A peer tool. `timed_source` is one line of code that does the task for the variable `items`."""

    name: str
    setup_source: str
    timed_source: str
    interpreter: str = sys.executable

    def measure_process(self, *inputs: object) -> ProgramMeasurement:
        """Run the peer on each of `inputs`. Return the time for the last one, and that of the whole process."""
        return measure_program(self.setup_source, self.timed_source, *inputs, interpreter=self.interpreter)


def prepare_data(vocabulary: list[str]) -> None:
    """Write the WordNet copy that NLTK reads, and the `vocabulary` that difflib searches.

    Debian's WordNet equals NLTK's, except that it has no `lexnames` file. A copy under $NLTK_DATA takes precedence.
    """
    wordnet_directory = _NLTK_DATA_DIRECTORY / "corpora" / "wordnet"
    if not wordnet_directory.exists():
        shutil.copytree(WORDNET_DIRECTORY, wordnet_directory)
        lexnames = [f"{index:02}\ttopic{index}\t0\n" for index in range(_WORDNET_LEXNAME_COUNT)]
        (wordnet_directory / "lexnames").write_text("".join(lexnames))
    _VOCABULARY_PATH.write_text("\n".join(vocabulary), encoding="utf-8")


def _make_eflomal_peer(prefix_length: int) -> Peer:
    """Return eflomal with words stemmed to `prefix_length` letters. With 0, its default, it does not stem."""
    command = [str(SCRIPT_DIRECTORY / "eflomal-align"), "-f", OUTPUT_PATH, "-r", REVERSE_LINKS_PATH, "--overwrite"]
    command += ["--source-prefix", str(prefix_length), "--target-prefix", str(prefix_length), "-i"]
    name = f"eflomal, prefixes of {prefix_length}" if prefix_length else "eflomal, whole words"
    return Peer(name, "import subprocess", f"subprocess.run({command!r} + [items], check=True)")


def _make_fill_mask_peer(display_name: str, model_name: str) -> Peer:
    """Return a fill-mask pipeline. It sorts the sentences by length, so that a batch needs little padding."""
    setup_source = (
        f"from transformers import pipeline; fill_mask = pipeline('fill-mask', {model_name!r}, top_k=10, batch_size=16)"
    )
    masked_sentences = "(text[:start] + fill_mask.tokenizer.mask_token + text[end:] for text, (start, end) in items)"
    return Peer(f"{display_name}'s fill-mask, batched", setup_source, f"fill_mask(sorted({masked_sentences}, key=len))")


_NLTK_SETUP = f"import nltk; nltk.data.path.append({str(_NLTK_DATA_DIRECTORY)!r}); from nltk.corpus import wordnet"
_GENSIM_SETUP = "from gensim.models import KeyedVectors"
_SPECTRAL_SETUP = """
import lexsem, warnings
from sklearn.cluster import SpectralClustering
from sklearn.metrics import silhouette_score
from sklearn.metrics.pairwise import cosine_similarity
warnings.simplefilter("ignore")
vectors = lexsem.load().vectors
def cluster_words(words):
    points = vectors.embed(words)
    affinity = cosine_similarity(points).clip(0)
    labelings = (SpectralClustering(k, affinity="precomputed").fit_predict(affinity) for k in range(2, 20))
    return max(labelings, key=lambda labels: silhouette_score(points, labels, metric="cosine"))
"""
_NLPAUG_SETUP = f"""
{_NLTK_SETUP}
nltk.pos_tag(['a'])  # Fail if the tagger is missing, because nlpaug would download it without asking.
from nlpaug.augmenter.word import SynonymAug
augmenter = SynonymAug('wordnet', aug_p=0.15)
"""

NLTK_SYNONYMS = Peer(
    "NLTK's WordNet", _NLTK_SETUP, "[[synset.lemma_names() for synset in wordnet.synsets(word)] for word in items]"
)
NLTK_WU_PALMER = Peer(
    "NLTK's Wu-Palmer",
    _NLTK_SETUP,
    "[[left.wup_similarity(right) for left in wordnet.synsets(left_word) "
    "for right in wordnet.synsets(right_word, left.pos())] for left_word, right_word in items]",
)
DIFFLIB_CLOSE_MATCHES = Peer(
    "difflib",
    f"import difflib; vocabulary = open({str(_VOCABULARY_PATH)!r}).read().splitlines()",
    "[difflib.get_close_matches(word, vocabulary) for word in items]",
)
SKLEARN_SPECTRAL = Peer("scikit-learn's spectral, k = 2 to 19", _SPECTRAL_SETUP, "list(map(cluster_words, items))")
DISTILBERT_FILL_MASK = _make_fill_mask_peer("DistilBERT", "distilbert/distilbert-base-uncased")
ROBERTA_FILL_MASK = _make_fill_mask_peer("RoBERTa", "FacebookAI/roberta-base")
NLPAUG_AUGMENTER = Peer("nlpaug's WordNet augmenter", _NLPAUG_SETUP, "augmenter.augment(items)")
NLPAUG_PPDB_READER = Peer("nlpaug's PPDB reader", "from nlpaug.model.word_dict.ppdb import Ppdb", "Ppdb(items)")
EFLOMAL_WHOLE_WORDS = _make_eflomal_peer(0)
EFLOMAL_STEMMED = _make_eflomal_peer(_STEM_LENGTH)
GENSIM_MOST_SIMILAR = Peer(
    "gensim",
    f"{_GENSIM_SETUP}; vectors = KeyedVectors.load_word2vec_format({str(_VECTORS_PATH)!r}, binary=True)",
    "list(map(vectors.most_similar, items))",
    _GENSIM_INTERPRETER,
)
GENSIM_SKIP_GRAM = Peer(
    "gensim's skip-gram",
    "import os; from gensim.models import Word2Vec",
    "Word2Vec(corpus_file=items, sg=1, vector_size=300, window=5, negative=10, sample=1e-5, epochs=5, "
    f"workers=os.cpu_count()).wv.save_word2vec_format({OUTPUT_PATH!r}, binary=True)",
    _GENSIM_INTERPRETER,
)
GENSIM_LOAD_VECTORS = Peer(
    "gensim",
    _GENSIM_SETUP,
    "KeyedVectors.load_word2vec_format(items, binary=items.endswith('.bin'))",
    _GENSIM_INTERPRETER,
)
GENSIM_CONVERT_VECTORS = Peer(
    "gensim",
    _GENSIM_SETUP,
    f"KeyedVectors.load_word2vec_format(items, binary=True).save_word2vec_format({OUTPUT_PATH!r})",
    _GENSIM_INTERPRETER,
)
