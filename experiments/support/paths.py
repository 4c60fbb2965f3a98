"""The directories that the experiments read and write."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RESOURCE_DIRECTORY = ROOT / "resources"
LABEL_DIRECTORY = ROOT / "experiments" / "labels"
CACHE_DIRECTORY = ROOT / "build" / "experiments"  # intermediate results, ignored by git
