"""A webhook's `body`: a template for what to post in place of the notification itself."""

import re
from dataclasses import dataclass, field
from typing import Self

from edged.core.data import Json, Values, as_text, plain
from edged.core.errors import GraphError, Invalid, suggest
from edged.syntax import Item, Template

_KEYS = (
    *("id", "board", "seq", "time", "event", "workflow", "text", "dropped", "incident", "change"),
    *("cause", "findings", "run", "waiting", "about", "why", "outcome", "reason"),
)
_ABSENT: Values = dict.fromkeys(_KEYS, "") | {"findings": [], "seq": 0, "dropped": 0}
_JSON_BY_HAND = re.compile(r'\s*(\[\s*)?\{\s*"')


@dataclass(frozen=True)
class Body:
    """A mapping or a list is filled in and then encoded, so no value can change its shape."""

    written: Json
    template: Template = field(compare=False)

    @classmethod
    def parse(cls, item: Item) -> Self:
        is_text = not isinstance(item.value, dict | list)
        template = Template(item, as_text=is_text)
        if is_text and _JSON_BY_HAND.match(item.text):
            item.fail('write JSON as YAML, as in body: {text: "{{ text }}"}, so that it is escaped')
        for name, _, place in template.references:
            if name not in _KEYS:
                raise Invalid(f"a notification has no '{name}'{suggest(name, _KEYS)}", place=place)
        body = cls(item.plain(), template)
        body.render({"event": "test", "text": "a test"})
        return body

    def render(self, notification: Values) -> tuple[str, bytes]:
        """Its content type and its content. A key that this notification lacks is empty."""
        given = {key: value for key, value in notification.items() if value is not None}
        try:
            filled = plain(self.template(_ABSENT | given))
        except GraphError as error:
            raise Invalid(error.message) from None
        if isinstance(filled, str):
            return "text/plain; charset=utf-8", filled.encode()
        return "application/json", as_text(filled).encode()
