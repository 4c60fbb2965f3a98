"""`make models`: run each training step whose data, labels or upstream artifacts have changed."""

import argparse
import shutil
import subprocess
import sys
from collections.abc import Collection

from experiments.support.paths import CACHE_DIRECTORY
from experiments.training.manifest import find_changes
from experiments.training.steps import STEPS, Step


def run_stale_steps(forced_scripts: Collection[str] = (), dry_run: bool = False) -> list[str]:
    """Run the stale steps and those in `forced_scripts`, in order. Return the names of their scripts.

    A step that reproduces its outputs exactly leaves the later steps up to date.
    """
    stale_scripts = []
    for step in STEPS:
        changes = find_changes(step)
        if not changes and step.script not in forced_scripts:
            print(f"{step.script}: up to date")
            continue
        print(f"{step.script}: {'changed: ' + ', '.join(changes) if changes else 'requested'}", flush=True)
        stale_scripts.append(step.script)
        if not dry_run:
            run_step(step)
    return stale_scripts


def run_step(step: Step) -> None:
    """Delete the intermediate results that `step` cached from its earlier inputs, and run its script."""
    for pattern in step.caches:
        for path in CACHE_DIRECTORY.glob(pattern):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
    subprocess.run([sys.executable, "-m", step.module], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m experiments.training", description=__doc__)
    scripts = [step.script for step in STEPS]
    parser.add_argument("scripts", nargs="*", choices=scripts, help="steps to run even if they are up to date")
    parser.add_argument("--dry-run", action="store_true", help="list the stale steps, and run none")
    arguments = parser.parse_args()
    run_stale_steps(arguments.scripts, arguments.dry_run)


if __name__ == "__main__":
    main()
