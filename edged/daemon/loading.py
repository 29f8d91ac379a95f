"""Loading a site from the board's own files or from a kept version, and choosing which."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import structs

from edged.core.clock import Clock
from edged.core.errors import EdgedError, Invalid, Place, Refused
from edged.runtime import load_workflows
from edged.site.site import Site
from edged.site.versions import File, Files, Version, Versions, digest_of, relative
from edged.syntax import comparable, overlay
from edged.workflow import Workflow
from edged.workflow.catalogue import SHIPPED

MAX_STARTS = 3
"""How often the daemon may start before a version is settled. One start may be the switch."""

_NAME_LINE = re.compile(rb"^name *:.*\n?", re.MULTILINE)
_NEED_A_RESTART = (
    "name",
    "metrics",
    "state_dir",
    "socket",
    "socket_mode",
    "socket_group",
    "ros",
    "search",
    "traces",
)


class NeedsRestart(Refused):
    """The files are valid, but a running daemon cannot take them up."""


@dataclass(frozen=True)
class Loaded:
    site: Site
    workflows: Mapping[str, Workflow]
    files: Files
    kept: Version | None = None
    """None if these are the board's own files."""
    complaint: str | None = None
    """What is wrong with the files that should have been loaded in place of these."""

    @property
    def name(self) -> str:
        """Boards whose own files differ only in the board's name are counted as one version."""
        if self.kept:
            return self.kept.name
        files = dict(self.files)
        if own := files.get(self.site.file.name):
            files[self.site.file.name] = File(_NAME_LINE.sub(b"", own.content))
        return digest_of(files)[:8]

    @property
    def on_trial(self) -> bool:
        return bool(self.kept and self.kept.stage == "trial")

    def check_reloadable(self, old: "Loaded") -> None:
        for key in _NEED_A_RESTART:
            if comparable(getattr(self.site.spec, key)) != comparable(getattr(old.site.spec, key)):
                raise NeedsRestart(f"'{key}' has changed, which takes a restart")
        # A device that stays open goes on with the code and the data that it was made from.
        if (self.kept or old.kept) and _other_than_yaml(self.files) != _other_than_yaml(old.files):
            raise NeedsRestart("a file other than YAML has changed, which takes a restart")


def load_own(file: Path, clock: Clock, before: Site | None = None) -> Loaded:
    with overlay.recording() as read:
        site = Site.load(file, clock, before)
        workflows = load_workflows(site)
    profiles = filter(None, (one.adapter.profiles for one in site.devices.values()))
    shipped = [SHIPPED, Path(__file__).parents[1] / "diagnosis", *profiles]
    own = {path: one for path, one in read.items() if not any(map(path.is_relative_to, shipped))}
    return Loaded(site, workflows, relative(own, file))


def load_kept(
    versions: Versions, version: Version, clock: Clock, before: Site | None = None
) -> Loaded:
    files = versions.read(version)
    site = Site.load(versions.path(version), clock, before, version.board)
    return Loaded(site, load_workflows(site), files, version)


def load_settled(versions: Versions, clock: Clock, before: Site | None = None) -> Loaded:
    """What was last chosen or, if that cannot be loaded, the last version that worked."""
    good, file = versions.good, versions.own_file
    pinned = good[0] if good and good[0].origin != "files" else None
    try:
        if pinned:
            return load_kept(versions, pinned, clock, before)
        if (own := load_own(file, clock, before)).site.paths.state_dir != versions.state_dir:
            message = f"its 'state_dir' should be {versions.state_dir}, where the daemon's state is"
            raise Invalid(message, place=Place(str(file)))
        return own
    except EdgedError as error:
        with suppress(EdgedError, StopIteration):
            last = next(one for one in good if not pinned or one.digest != pinned.digest)
            return replace(load_kept(versions, last, clock, before), complaint=error.message)
        if pinned:
            with suppress(EdgedError):
                return replace(load_own(file, clock, before), complaint=error.message)
        raise


def load_after_trial(versions: Versions, clock: Clock, before: Site | None = None) -> Loaded:
    """What ran before a failed trial, even if the board's own files were edited meanwhile."""
    loaded = load_settled(versions, clock, before)
    last = next(iter(versions.good), None)
    if last and not loaded.kept and digest_of(loaded.files) != last.digest:
        complaint = f"{versions.own_file} or its files were edited; `edged reload` takes them up"
        with suppress(EdgedError):
            return replace(load_kept(versions, last, clock, before), complaint=complaint)
    return loaded


def load_at_start(versions: Versions, clock: Clock) -> Loaded:
    """A trial that a restart has interrupted goes on, unless it may be what stops the daemon."""
    if (version := versions.unsettled) and (trial := version.trial):
        try:
            if trial.starts >= MAX_STARTS:
                raise Refused(
                    version.reason or "the daemon stopped again and again during its trial"
                )
            version = versions.change(
                version, trial=structs.replace(trial, starts=trial.starts + 1)
            )
            if version.stage == "trial":
                return load_kept(versions, version, clock)
        except EdgedError as error:
            versions.give_up(version, error.message, was_running=version.stage == "trial")
            return load_after_trial(versions, clock)
    return load_settled(versions, clock)


def end_trial_at_next_start(versions: Versions, version: Version, cause: str) -> None:
    assert version.trial is not None
    trial = structs.replace(version.trial, starts=MAX_STARTS)
    versions.change(version, trial=trial, reason=cause)


def _other_than_yaml(files: Files) -> Files:
    return {name: one for name, one in files.items() if not name.endswith((".yaml", ".yml"))}
