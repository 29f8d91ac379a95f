"""The Debian packages that `make deb` has built."""

from pathlib import Path

ROOT = Path(__file__).parents[2]

UNKNOWN_FAULT = (
    "[ERROR] [1712000000.5] [front]: the camera has stalled, and no pictures have arrived for 5 s"
)
"""No rule knows this fault, and the model does."""


def package(name, architecture):
    [found] = (ROOT / "dist").glob(f"{name}_*_{architecture}.deb")
    return found
