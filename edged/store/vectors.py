"""What search by meaning needs: which texts of a value count, and their vectors."""

import math
import re
from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from edged.core.data import Json, as_text
from edged.core.errors import Invalid, suggest

_KEYS = ("embed", "dims", "fields")


class Index:
    """`given` is LangGraph's `index`: `embed`, and perhaps `dims` and `fields`."""

    def __init__(self, given: Mapping[str, Any]):
        for key in given.keys() - _KEYS:
            raise Invalid(f"an index has no key '{key}'{suggest(key, _KEYS)}")
        embed: Any = given.get("embed")
        self._documents: Callable[[list[str]], Any] = getattr(embed, "embed_documents", embed)
        if not callable(self._documents):
            raise Invalid("an index needs 'embed': LocalEmbeddings(), or a function of some texts")
        self._query = getattr(embed, "embed_query", lambda text: self._documents([text])[0])
        self._dims, self._fields = given.get("dims"), given.get("fields") or ["$"]

    def of_values(
        self, values: Mapping[str, Json], fields: Sequence[str] | None
    ) -> list[tuple[str, bytes]]:
        """A value's key and a vector, for each of its texts."""
        texts = [
            (key, text)
            for key, one in values.items()
            for text in _texts(one, fields or self._fields)
        ]
        vectors = list(self._documents([text for _, text in texts])) if texts else []
        if len(vectors) != len(texts):
            raise Invalid(f"'embed' gave {len(vectors)} vectors for {len(texts)} texts")
        return [(key, self._packed(one)) for (key, _), one in zip(texts, vectors, strict=True)]

    def of_query(self, text: str) -> bytes:
        return self._packed(self._query(text))

    def _packed(self, vector: Sequence[float]) -> bytes:
        if self._dims not in (None, len(vector)):
            raise Invalid(f"'embed' gave {len(vector)} numbers, and 'dims' is {self._dims}")
        if not 0 < math.hypot(*vector) < math.inf:
            raise Invalid("'embed' gave a vector that is zero or not finite")
        return array("f", vector).tobytes()


def _texts(value: Json, fields: Sequence[str]) -> list[str]:
    """A field is `$` for the whole value, or a path such as `title` or `steps[*].text`."""
    for one in fields:
        if re.search(r"[\[\]{}]", one.replace("[*]", "")):
            raise Invalid(f"'{one}' is no field; write a path such as title or steps[*].text")
    paths = ([] if one == "$" else one.replace("[*]", ".*").split(".") for one in fields)
    found = (one for path in paths for one in _at(value, path) if one not in (None, ""))
    return [one if isinstance(one, str) else as_text(one) for one in found]


def _at(value: Json, path: list[str]) -> Iterator[Json]:
    if not path:
        yield value
    elif path[0] == "*" and isinstance(value, list):
        for one in value:
            yield from _at(one, path[1:])
    elif isinstance(value, dict) and path[0] in value:
        yield from _at(value[path[0]], path[1:])
