"""What an evaluation leaves behind: JUnit XML for CI, and the passport."""

import sys
import time
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from edged.core import __version__
from edged.core.clock import timestamp
from edged.core.data import Values, digest, printable
from edged.evals.cases import Casebook
from edged.evals.suite import Graded, totals
from edged.model.files.cache import checksum
from edged.model.settings import ModelSettings

PASSPORT_VERSION = 1

_ELEMENTS = {"FAIL": "failure", "ERROR": "error", "UNKNOWN": "skipped"}


def junit(graded: Sequence[Graded]) -> bytes:
    sums = totals(graded)
    counts = {
        "tests": len(graded),
        "failures": sums.failed,
        "errors": sums.errors,
        "skipped": sums.unknown,
    }
    root = ElementTree.Element(
        "testsuite", {key: str(count) for key, count in counts.items()}, name="edged"
    )
    for one in graded:
        crash = f" ({one.trial.crash})" if one.trial and one.trial.crash else ""
        case = ElementTree.SubElement(
            root, "testcase", classname=one.workflow, name=printable(one.name + crash)
        )
        notes = [
            f"{name}: {grade.note}"
            for name, grade in one.grades.items()
            if grade.verdict == one.verdict
        ]
        if one.verdict != "PASS":
            ElementTree.SubElement(
                case, _ELEMENTS[one.verdict], message=printable("; ".join(notes))
            )
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))


def passport(
    books: Sequence[Casebook], graded: Sequence[Graded], model: ModelSettings | None
) -> Values:
    trials = [one.trial for one in graded if one.trial]
    crashed = [one for one in graded if one.trial and one.trial.crash]
    whole = [one for one in graded if not (one.trial and one.trial.crash)]
    left_out = sum(len(book.spec.cases) for book in books) - sum(not one.crash for one in trials)
    unknown = [
        "Every device was simulated or played back. Nothing here was proved on physical hardware.",
        *["No case was run with crashes."] * (not crashed),
        *["No real model was used."] * (not model),
        *["The remote model's weights cannot be hashed from here."]
        * bool(model and model.is_remote),
        *[f"{left_out} case(s) of these files were not run."] * bool(left_out),
        *(
            f"{one.workflow}/{one.name} is {one.verdict}."
            for one in whole
            if one.verdict in ("UNKNOWN", "ERROR")
        ),
    ]
    return {
        "version": PASSPORT_VERSION,
        "time": timestamp(time.time()),
        "edged": __version__,
        "code": _code(),
        "model": model and _model(model),
        "workflows": {name: sha for one in trials for name, sha in one.sources.items()},
        "cases": [
            {
                "workflow": book.workflow,
                "file": book.path.name,
                "sha256": checksum(book.path),
                "site": digest(book.site.plain()),
            }
            for book in books
        ],
        "suites": {
            suite: totals([one for one in whole if one.suite == suite])
            for suite in sorted({one.suite for one in whole})
        },
        "crashes": totals(crashed),
        "unknown": unknown,
    }


def _model(model: ModelSettings) -> Values:
    if model.is_remote:
        return {"name": model.name, "url": model.address}
    return {path.name: checksum(path) for path in model.files() if path}


def _code() -> str:
    """edged, and the shipped adapters with their profiles."""
    folders = [
        Path(sys.modules[name].__path__[0])
        for name in ("edged", "edged_adapters")
        if name in sys.modules
    ]
    return digest(
        {
            str(path.relative_to(folder.parent)): checksum(path)
            for folder in folders
            for path in folder.rglob("*")
            if path.suffix in (".py", ".yaml", ".npz")
            and "share" not in path.relative_to(folder).parts
        }
    )
