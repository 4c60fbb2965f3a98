import functools
import os
import re
import string
from pathlib import Path

import pytest
from hypothesis import settings

import lexsem
from lexsem.cli import main
from tests.helpers import DEMO

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def starter():
    """The lexicon of the starter pack."""
    return lexsem.load()


@pytest.fixture(scope="session")
def demo_pack(tmp_path_factory):
    """The path of a pack that is built from the demo bitext."""
    pack_path = tmp_path_factory.mktemp("demo") / "pack"
    lexsem.build(DEMO, pack_path)
    return pack_path


@pytest.fixture(scope="session")
def demo_pairs():
    """The English and German sentences of the demo bitext."""
    rows = [line.split("\t") for line in DEMO.read_text(encoding="utf-8").splitlines()[1:]]
    return [(english, german) for english, _, german, *_ in rows]


@pytest.fixture(scope="session")
def data():
    """The directory of the real corpora and gold sets."""
    directory = os.environ.get("LEXSEM_DATA")
    if not directory or not Path(directory).is_dir():
        pytest.skip("needs the real corpora: set LEXSEM_DATA")
    return Path(directory)


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """A function that saves a random transformer of a model family, and returns its directory."""
    torch = pytest.importorskip("torch", reason="needs the neural extra")
    transformers = pytest.importorskip("transformers", reason="needs the neural extra")
    english = [line.split("\t")[0] for line in DEMO.read_text(encoding="utf-8").splitlines()]
    words = sorted({*re.findall(r"\w+|\S", " ".join(english).lower()), *string.ascii_lowercase, *"()"})
    suffixes = [f"##{letter}" for letter in string.ascii_lowercase]
    subwords = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words, *suffixes]
    tokenizer = transformers.BertTokenizer({subword: index for index, subword in enumerate(subwords)})

    @functools.cache
    def save_model(family="bert", head=True):
        sizes = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 64}
        special_ids = {"pad_token_id": 0, "bos_token_id": 2, "cls_token_id": 2, "eos_token_id": 3, "sep_token_id": 3}
        config = transformers.AutoConfig.for_model(
            family, vocab_size=len(subwords), initializer_range=0.2, **sizes, **special_ids
        )
        torch.manual_seed(0)
        directory = tmp_path_factory.mktemp(family)
        model_class = transformers.AutoModelForMaskedLM if head else transformers.AutoModel
        model_class.from_config(config).save_pretrained(directory)
        tokenizer.save_pretrained(directory)
        return directory

    return save_model


@pytest.fixture(scope="session")
def encoded():
    """The lexicon of the starter pack, with the default encoder."""
    if not os.environ.get("LEXSEM_TEST_MODELS"):
        pytest.skip("downloads a model: set LEXSEM_TEST_MODELS=1, with the neural extra installed")
    return lexsem.load(encoder=True)


@pytest.fixture
def write(tmp_path):
    """A function that writes text or bytes to a temporary file, and returns its path."""

    def write_file(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture
def imported(write, tmp_path):
    """A function that imports lines of PPDB, and returns the lexicon of the new pack."""

    def import_rows(*rows, **options):
        lexsem.import_ppdb(write("rules.ppdb", "".join(rows)), tmp_path / "pack", **options)
        return lexsem.load(tmp_path / "pack")

    return import_rows


@pytest.fixture
def cli(capsys):
    """A function that runs the command line in this process, and returns its exit status, stdout and stderr."""

    def run_command(*arguments):
        status = main(list(map(str, arguments)))
        return (status, *capsys.readouterr())

    return run_command
