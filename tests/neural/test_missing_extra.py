import subprocess
import sys

PROGRAM_WITHOUT_TORCH = """
import importlib.util, sys
find_spec = importlib.util.find_spec
importlib.util.find_spec = lambda name, *args: None if name == "torch" else find_spec(name, *args)
from lexsem import *
from lexsem.cli import main
command = ["substitute", "A big dog.", "big"]
print(main(command), main([*command, "--encoder"]), "torch" in sys.modules)
"""


def test_without_torch_only_the_encoder_fails_and_the_error_names_the_extra():
    process = subprocess.run([sys.executable, "-c", PROGRAM_WITHOUT_TORCH], capture_output=True, text=True, check=True)
    assert process.stdout.endswith("0 1 False\n")
    assert process.stderr.count("\n") == 1
    assert ".[neural]" in process.stderr
