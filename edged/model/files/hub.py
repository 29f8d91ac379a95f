"""Downloads a model from the Hugging Face hub. It is installed completely or not at all."""

import fcntl
import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path

import msgspec

from edged.core.errors import Invalid, ModelError
from edged.model import libraries
from edged.model.files import cache
from edged.model.files.recipes import RECIPES, TIERS, Recipe

_NAME = re.compile(r"(?P<repository>\w[\w.-]*/\w[\w.-]*)(?::(?P<file>[\w./-]+))?")
_SOURCES = ("config.json", "tokenizer.json", "tokenizer_config.json")
_WEIGHTS = re.compile(r"model(-\d+-of-\d+)?\.safetensors|chat_template\.jinja")
_PREFERRED = ("q4_0", "q4_k_m", "q8_0")


def parts_of(name: str) -> list[str]:
    """The models to install for `name`. `default` and `large` come with the embedding model."""
    return [name, cache.EMBEDDING] if name in TIERS else [name]


def pull(name: str, say: Callable[[str], object], *, force: bool = False) -> cache.Installed:
    """Install a tier, `OWNER/REPOSITORY` or `OWNER/REPOSITORY:PART-OF-A-FILE-NAME`."""
    if name not in RECIPES and not _NAME.fullmatch(name):
        raise Invalid(
            f"'{name}' is not default, large or OWNER/REPOSITORY[:FILE]; for a file of your own, "
            f"use 'model: {{path: ...}}'"
        )
    target = cache.path_of(name)
    # It stays after a failure, so that a download over a poor link can carry on.
    work = target.with_suffix(".partial")
    try:
        record = None if force else cache.lookup(name)
        if record and not superseded(record) and not record.problem(thorough=True):
            return record
        libraries.require_hub()
        work.mkdir(parents=True, exist_ok=True)
        with (cache.folder() / ".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            file, source, revision = _fetch(name, work, say)
            with file.open("rb") as fetched:
                if fetched.read(4) != b"GGUF":
                    raise ModelError(f"{source} is not a GGUF file")
            record = cache.Installed(
                name, source, revision, cache.checksum(file), file.stat().st_size
            )
            (work / "record").write_bytes(msgspec.json.encode(record))
            _install(file, target)
            _install(work / "record", target.with_suffix(".json"))
            shutil.rmtree(work)
    except OSError as error:
        raise ModelError(
            f"cannot install into {cache.folder()}: {error.strerror or error}; "
            "EDGED_MODELS names another folder"
        ) from error
    return record


def superseded(record: cache.Installed) -> bool:
    """Whether this edged would install a different model under the name.

    The old one still works.
    """
    return record.name in RECIPES and RECIPES[record.name].repository != record.source


def _install(file: Path, target: Path) -> None:
    with file.open("rb") as written:
        os.fsync(written.fileno())
    file.chmod(0o644)
    file.replace(target)


def _fetch(name: str, work: Path, say: Callable[[str], object]) -> tuple[Path, str, str]:
    """A GGUF file under `work`, where it came from, and the revision."""
    if recipe := RECIPES.get(name):
        return _convert(recipe, work, say), recipe.repository, recipe.revision
    repository, _, part = name.partition(":")
    revision, files = _listing(repository)
    ggufs = sorted(file for file in files if file.endswith(".gguf") and "mmproj" not in file)
    weights = {file: sha256 for file, sha256 in files.items() if _WEIGHTS.fullmatch(file)}
    if not ggufs and not part and any(weights.values()) and files.keys() >= set(_SOURCES):
        recipe = Recipe(repository, revision, weights, "q8_0")
        return _convert(recipe, work, say), repository, revision
    file = _choose(repository, ggufs, part)
    say(f"Downloading {file} from {repository}")
    return (
        _download(repository, revision, file, files[file], work),
        f"{repository}/{file}",
        revision,
    )


def _choose(repository: str, ggufs: list[str], part: str) -> str:
    for wanted in [part] if part else [*_PREFERRED, ""]:
        found = [file for file in ggufs if file == wanted] or [
            file for file in ggufs if wanted.lower() in file.lower()
        ]
        if len(found) == 1 and not re.search(r"-\d{5}-of-\d{5}", found[0]):
            return found[0]
    if not ggufs:
        raise ModelError(f"{repository} holds no GGUF file")
    raise ModelError(
        f"name one whole model, as {repository}:FILE; it holds {', '.join(ggufs[:20])}"
    )


def _convert(recipe: Recipe, work: Path, say: Callable[[str], object]) -> Path:
    from edged.model.files.convert import convert

    say(f"Downloading {recipe.repository}")
    for file, sha256 in (dict.fromkeys(_SOURCES, "") | recipe.files).items():
        _download(recipe.repository, recipe.revision, file, sha256, work)
    say(f"Converting it to GGUF ({recipe.quantisation.upper()})")
    convert(work, work / "converted.gguf", recipe.quantisation, recipe.url)
    return work / "converted.gguf"


def _listing(repository: str) -> tuple[str, dict[str, str]]:
    """The revision, and each file with its SHA-256 where the hub gives one."""
    from huggingface_hub import model_info

    try:
        info = model_info(repository, files_metadata=True)
    except Exception as error:
        raise _unreachable(repository, error) from error
    return info.sha or "main", {
        file.rfilename: file.lfs.sha256 if file.lfs else "" for file in info.siblings or []
    }


def _download(repository: str, revision: str, file: str, sha256: str, work: Path) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        path = Path(hf_hub_download(repository, file, revision=revision, local_dir=work))
    except Exception as error:
        raise _unreachable(repository, error) from error
    if sha256 and cache.checksum(path) != sha256:
        path.unlink()
        raise ModelError(
            f"{file} from {repository} does not match its checksum, so it was discarded; try again"
        )
    return path


def _unreachable(repository: str, error: Exception) -> ModelError:
    cause = next(filter(None, str(error).splitlines()), type(error).__name__)
    return ModelError(
        f"cannot get {repository} ({cause}); check its name and the network, "
        "or copy a GGUF file to this board"
    )
