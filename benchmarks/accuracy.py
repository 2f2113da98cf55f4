"""Run every scorer against its floors in floors.toml: python benchmarks/accuracy.py MIRRORS [STORES]

MIRRORS holds the bare clones that the keys describe, each as OWNER+NAME/repo. Their stores are kept in STORES if it is
given, so that a second run reads only what has changed.
"""

import os
import shlex
import subprocess
import sys
import tempfile
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).parent
SHARED = HERE.parent.parent / "shared"


@dataclass(frozen=True)
class Check:
    scorer: str
    """A program in ../shared/tools with its arguments. Paths are relative to ../shared, except those in keys/."""
    floors: dict[str, float] = field(default_factory=dict)

    @property
    def needs_clones(self) -> bool:
        return self.scorer.startswith("score-clones")

    def run(self, *options: str) -> "subprocess.CompletedProcess[str]":
        """Run the scorer. It exits with 1 if a figure is below its floor."""
        program, *arguments = self.scorer.split()
        arguments = [str(HERE.resolve() / each) if each.startswith("keys/") else each for each in arguments]
        floors = [f"--{measure}={floor}" for measure, floor in self.floors.items()]
        command = [sys.executable, f"tools/{program}", *arguments, *floors, *options]
        environment = {**os.environ, "KG": shlex.join([sys.executable, "-m", "kg"])}
        return subprocess.run(command, cwd=SHARED, env=environment, capture_output=True, text=True)


def load_checks() -> list[Check]:
    table = tomllib.loads((HERE / "floors.toml").read_text(encoding="utf-8"))
    return [Check(**row) for row in table["check"]]


def run_all(mirrors: Path, stores: Path) -> bool:
    """Print the result of each check, and return whether all of them held."""
    clone_options = [f"--mirrors={mirrors.resolve()}", f"--stores={stores.resolve()}"]
    all_held = True
    for check in load_checks():
        done = check.run(*clone_options) if check.needs_clones else check.run()
        if done.returncode == 0:
            total = done.stdout.splitlines()[-1]
            print(f"ok      {check.scorer}\n        {' '.join(total.split())}", flush=True)
        else:
            all_held = False
            print(f"FAILED  {check.scorer}, with the floors {check.floors}\n{done.stdout}{done.stderr}", flush=True)
    return all_held


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    if not SHARED.is_dir():
        sys.exit(f"The scorers and their keys are not in {SHARED}.")
    with tempfile.TemporaryDirectory() as scratch:
        stores = sys.argv[2] if len(sys.argv) == 3 else scratch
        sys.exit(0 if run_all(Path(sys.argv[1]), Path(stores)) else 1)
