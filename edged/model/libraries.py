"""The libraries that only the local model needs. An installation may be without them."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

from edged.core.errors import ModelError

PACKAGED = Path(sys.prefix, "model-packages")
"""Those of the package edged-model. They are not on the daemon's path, where their numpy would
hide the one that ROS 2 and a site's own tools were built for."""


def require_llama() -> None:
    if not (PACKAGED.is_dir() or find_spec("llama_cpp")):
        raise ModelError(
            "llama.cpp is not installed; install the package edged-model, "
            "or llama-cpp-python with pip"
        )


def worker_environment() -> dict[str, str]:
    """What the model's process needs besides the daemon's environment."""
    if not PACKAGED.is_dir():
        return {}
    folders = (str(PACKAGED), os.environ.get("PYTHONPATH"))
    return {"PYTHONPATH": os.pathsep.join(filter(None, folders))}


def require_hub() -> None:
    """Afterwards, this process can import what downloads and converts a model."""
    if PACKAGED.is_dir() and str(PACKAGED) not in sys.path:
        sys.path.insert(0, str(PACKAGED))
    needed = ("gguf", "huggingface_hub", "ml_dtypes", "safetensors")
    if missing := [name for name in needed if not find_spec(name)]:
        raise ModelError(
            "the libraries that get models are not installed; install the package edged-model, "
            f"or {', '.join(missing)} with pip"
        )
