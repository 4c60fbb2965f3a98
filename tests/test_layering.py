"""Imports point one way: down the list of layers, with no cycle between modules."""

import ast
import graphlib
import subprocess
import sys

import pytest

from tests.helpers import ROOT, get_module_name

# A module belongs to the longest prefix that matches its name, and may import only its own layer and earlier ones.
LAYERS = """resources errors io.display results kernels io models text pack vectors senses similarity substitution
intensity psts neural components builders applications lexicon applications.estimators plots web evaluation cli
__main__""".split()
SOURCES = {get_module_name(path): path.read_text("utf-8") for path in sorted((ROOT / "lexsem").rglob("*.py"))}
# `lexsem/__init__.py` imports the whole public API, so only these layers may take names from it.
API_CLIENTS = ("lexsem.cli", "lexsem.web", "lexsem.plots")


def build_import_graph(sources):
    """Map each module to the modules of `sources` that it imports: eagerly, lazily or inside a function."""
    graph = {}
    for module, source in sources.items():
        imported = set()
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                imported.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{module} has a relative import"
                for alias in node.names:
                    submodule = f"{node.module}.{alias.name}"
                    imported.add(submodule if submodule in sources else node.module)
        graph[module] = imported & sources.keys()
    return graph


def find_cycle(graph):
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


def get_layer_index(module):
    prefixes = [layer for layer in LAYERS if f"{module}.".startswith(f"lexsem.{layer}.")]
    return LAYERS.index(max(prefixes, key=len))


def test_no_module_imports_a_later_layer():
    violations = []
    for module, imports in build_import_graph(SOURCES).items():
        for imported in imports if module != "lexsem" else ():
            if imported == "lexsem":
                is_allowed = module.startswith(API_CLIENTS)
            else:
                is_allowed = get_layer_index(imported) <= get_layer_index(module)
            if not is_allowed:
                violations.append(f"{module} imports {imported}")
    assert violations == []


def test_there_is_no_import_cycle():
    assert find_cycle(build_import_graph(SOURCES)) is None


@pytest.mark.parametrize(
    "source", ["from p.a import x", "lazy from p import a", "lazy import p.a", "def f():\n    from p.a import x"]
)
def test_a_cycle_inside_a_package_is_detected(source):
    assert find_cycle(build_import_graph({"p": "", "p.a": "from p.b import y", "p.b": source})) is not None


def test_algorithms_do_not_import_builders_or_the_wiring():
    graph = build_import_graph(SOURCES)
    query_modules = [module for module in graph if module.startswith(("lexsem.lexicon", "lexsem.applications"))]
    assert [module for module in query_modules if any("lexsem.builders" in name for name in graph[module])] == []


def test_the_help_text_does_not_import_numpy():
    program = "import sys; from lexsem.cli import main; main(['--help']); print(*sys.modules)"
    assert (
        b"numpy" not in subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout.split()
    )


def test_a_query_imports_nothing_heavy():
    queries = "main(['explain', 'bugs']); main(['similarity', 'big', 'huge']); main(['compare', 'big', 'huge'])"
    program = f"import sys; from lexsem.cli import main; {queries}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout.split()
    assert not {b"numba", b"scipy", b"sklearn", b"lemminflect", b"regex", b"torch", b"langcodes"}.intersection(loaded)
