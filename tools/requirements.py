"""Prints edged's requirements in two parts, for a build that can do without the local model.

python tools/requirements.py base     # all else, with every extra but those of remote models
python tools/requirements.py model    # what only the local model needs, apart from llama.cpp
"""

import re
import sys
import tomllib
from itertools import chain
from pathlib import Path

MODEL = ("gguf", "huggingface_hub", "ml_dtypes", "numpy", "safetensors")
# The makers' clients would double the package, and are left to pip.
REMOTE = ("anthropic", "authlib", "openai")
# llama-cpp-python is compiled, and so installed apart from its own requirements.
OF_LLAMA = ("diskcache", "typing-extensions")


def requirements(part):
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    lines = chain(project["dependencies"], *project["optional-dependencies"].values())
    named = {re.match(r"[\w.-]+", line)[0]: line for line in lines}
    for name in ("llama-cpp-python", *REMOTE):
        del named[name]
    model = [named.pop(name) for name in MODEL]
    return {"base": [*named.values()], "model": [*model, *OF_LLAMA]}[part]


if __name__ == "__main__":
    print(*requirements(sys.argv[1]), sep="\n")
