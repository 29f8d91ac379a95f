"""What a search by meaning finds: passages of a site's notes, and earlier incidents."""

from collections.abc import Iterator

from msgspec import Struct


class Passage(Struct, frozen=True, kw_only=True):
    file: str
    place: str
    """Such as `line 12` or `page 3`."""
    text: str
    similarity: float


class EarlierIncident(Struct, frozen=True, kw_only=True):
    id: str
    workflow: str
    opened: str
    cause: str
    outcome: str | None
    """Of its last run."""
    cure: str | None
    """The last write of a run that ended `repaired`."""
    similarity: float


class Related(Struct, frozen=True):
    """The most alike first."""

    passages: list[Passage] = []
    incidents: list[EarlierIncident] = []

    def lines(self) -> Iterator[tuple[str, str]]:
        """Each with a label."""
        for passage in self.passages:
            yield "note", f'{passage.file}, {passage.place}: "{passage.text}"'
        for one in self.incidents:
            end = f"cured by {one.cure}" if one.cure else "it ended with no repair by edged"
            yield "earlier", f"{one.opened[:10]}, {one.workflow} ({one.id}): {one.cause}; {end}"
