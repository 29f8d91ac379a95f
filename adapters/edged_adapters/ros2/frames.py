"""The tree of coordinate frames, as tf2 keeps it: each frame has one link, to its parent."""

from collections.abc import Mapping
from typing import NamedTuple


class Link(NamedTuple):
    parent: str
    stamp: float | None
    """None for a static transform, which never ages."""
    received: float
    """Seconds since it arrived."""


class Chain(NamedTuple):
    moving: Mapping[str, Link]
    """The links between two frames that are not static, by their child frames."""
    gap: str = ""
    """Why the frames are not connected, if they are not."""


def chain(links: Mapping[str, Link], source: str, target: str) -> Chain:
    """Only the links below the frames' nearest common ancestor count."""
    known = links.keys() | {one.parent for one in links.values()}
    for frame in (source, target):
        if frame not in known:
            return Chain({}, f"no transform names the frame {frame}")
    up, down = _ancestry(links, source), _ancestry(links, target)
    for line in (up, down):
        if line[-1] in links:
            return Chain({}, f"the transforms form a loop through {line[-1]}")
    if up[-1] != down[-1]:
        return Chain({}, f"{source} is in the tree of {up[-1]}, and {target} in that of {down[-1]}")
    between = sorted(set(up) ^ set(down))
    return Chain({frame: links[frame] for frame in between if links[frame].stamp is not None})


def _ancestry(links: Mapping[str, Link], frame: str) -> list[str]:
    """From a frame up to its root, or to the last frame before one would repeat."""
    line = {frame: None}
    while frame in links and (frame := links[frame].parent) not in line:
        line[frame] = None
    return list(line)
