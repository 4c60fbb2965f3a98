"""The docstrings of the public API are complete, and every example in a docstring runs."""

import annotationlib
import doctest
import importlib
import inspect
import re

import pytest

import lexsem
import lexsem.text
from tests.helpers import ROOT, get_module_name

NEURAL_NAMES = ["Context2Vec", "Encoder", "HypernymClassifier", "SenseVectors", "train_context2vec", "train_hypernyms"]
# The methods that the docs show, for the classes that have internal methods too.
DOCUMENTED_METHODS = {
    "Augmenter": "fit fit_transform transform",
    "Context2Vec": "load save",
    "HypernymClassifier": "load save predict predict_batch",
    "JJGraph": "between score save to_networkx",
    "Results": "to_frame",
    "SenseVectors": "load save vector neighbours similarity",
    "Vectors": "load save specialize embed similarity neighbours nearest",
}
PUBLIC_NAMES = [
    *(f"lexsem:{name}" for name in [*lexsem.__all__, *NEURAL_NAMES]),
    *(f"lexsem:{name}.{method}" for name, methods in DOCUMENTED_METHODS.items() for method in methods.split()),
    *(f"lexsem:Lexicon.{name}" for name, value in vars(lexsem.Lexicon).items() if callable(value) and name[0] != "_"),
    *(f"lexsem.text:{name}" for name in lexsem.text.__all__),
    *(f"lexsem.plots:{name}" for name in ("senses", "hierarchy", "jjgraph", "scale")),
    "lexsem.evaluation.senses:read_targets",
    "lexsem.evaluation.senses:scores",
    "lexsem.web.api:create_app",
]
MODULES_WITH_EXAMPLES = [
    get_module_name(path)
    for path in sorted((ROOT / "lexsem").rglob("*.py"))
    if re.search(r"\n *>>> ", path.read_text("utf-8"))
]


def resolve_public_name(name):
    module_name, attributes = name.split(":")
    if attributes.split(".")[0] in NEURAL_NAMES:
        pytest.importorskip("torch", reason="needs the neural extra")
    value = importlib.import_module(module_name)
    for attribute in attributes.split("."):
        value = getattr(value, attribute)
    return value


def get_documented_names(docstring):
    """Return the names on the `name` or `name, other : type` lines of a NumPy-style docstring."""
    lines = re.findall(r"^([\w*, ]+?)(?: : .*)?\n {4}\S", docstring, re.MULTILINE)
    return {name.strip("* ") for line in lines for name in line.split(",")}


@pytest.mark.parametrize("name", PUBLIC_NAMES)
def test_a_public_docstring_has_its_sections(name):
    value = resolve_public_name(name)
    docstring = inspect.cleandoc(value.__doc__)
    assert "\nExamples\n--------\n" in docstring
    if inspect.isclass(value) and issubclass(value, Exception):
        return
    signature = inspect.signature(value, annotation_format=annotationlib.Format.STRING)
    assert signature.parameters.keys() - {"self"} <= get_documented_names(docstring)
    if not inspect.isclass(value) and signature.return_annotation != "None":
        assert re.search(r"^(Returns\n-{7}|Yields\n-{6})$", docstring, re.MULTILINE)


@pytest.mark.parametrize("module_name", MODULES_WITH_EXAMPLES)
def test_docstring_examples_run(module_name, tmp_path, monkeypatch, request):
    if module_name.startswith("lexsem.neural"):
        request.getfixturevalue("encoded")
    monkeypatch.chdir(tmp_path)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    module = importlib.import_module(module_name)
    for example in doctest.DocTestFinder().find(module, globs={}):
        if not example.name.endswith((".induce", ".sense_vectors")):  # these have their own test
            runner.run(example)
    assert runner.tries > 0
    assert runner.failures == 0


@pytest.mark.usefixtures("encoded")
@pytest.mark.parametrize("method", ["induce", "sense_vectors"])
def test_examples_that_need_an_encoder_run(method, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(getattr(lexsem.Lexicon, method).__doc__, {}, method, None, 0)
    results = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(example)
    assert results.attempted > 0
    assert results.failed == 0
