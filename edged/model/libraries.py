"""The libraries that only the local model needs. An installation may be without them."""

from importlib.util import find_spec

from edged.core.errors import ModelError


def require_llama() -> None:
    if not (find_spec("llama_cpp") and find_spec("numpy")):
        raise ModelError(
            "llama.cpp is not installed; install the package edged-model, "
            "or llama-cpp-python with pip"
        )


def require_hub() -> None:
    needed = ("gguf", "huggingface_hub", "ml_dtypes", "safetensors")
    if missing := [name for name in needed if not find_spec(name)]:
        raise ModelError(
            "the libraries that get models are not installed; install the package edged-model, "
            f"or {', '.join(missing)} with pip"
        )
