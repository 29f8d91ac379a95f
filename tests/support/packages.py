"""The Debian packages that `make deb` has built, and inputs that show whether a model is there."""

from pathlib import Path

ROOT = Path(__file__).parents[2]

UNKNOWN_FAULT = (
    "[ERROR] [1712000000.5] [front]: the camera has stalled, and no pictures have arrived for 5 s"
)
"""No rule knows this fault, and the model does."""

TRIAGE = """\
version: 1
name: triage
budget: {time: 2h}
start: pick
nodes:
  pick:
    decide:
      evidence: "write failed: the volume is full"
      choices:
        hot: {means: the board is too hot, examples: CPU at 95 C, next: known}
        disk: {means: storage is full, examples: no space left, next: known}
      unsure: unknown
  known: {end: done}
  unknown: {end: unknown}
"""


def package(name, architecture):
    [found] = (ROOT / "dist").glob(f"{name}_*_{architecture}.deb")
    return found
