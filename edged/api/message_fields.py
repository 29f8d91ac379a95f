"""Reading a stored message's role, text and calls, in whichever form they were given."""

import json
from collections.abc import Mapping

from edged.core.data import Json, Values, as_text

ROLES = {"human": "user", "ai": "assistant", "developer": "system"}
"""Other names for the roles."""


def role_of(message: Mapping[str, Json]) -> str:
    role = str(message.get("role") or message.get("type") or "")
    return ROLES.get(role, role)


def text_of(content: Json) -> str:
    if not isinstance(content, list):
        return content if isinstance(content, str) else "" if content is None else as_text(content)
    parts = (one.get("text", "") if isinstance(one, Mapping) else one for one in content)
    return "".join(map(str, parts))


def content_of(result: Json) -> Json:
    """A tool's result, as the content of its message."""
    is_parts = isinstance(result, list) and result and all(_is_part(one) for one in result)
    if isinstance(result, str) or is_parts:
        return result
    return json.dumps(result, ensure_ascii=False, default=str)


def _is_part(value: object) -> bool:
    return isinstance(value, Mapping) and value.get("type") in ("text", "image", "image_url")


def tool_calls_of(message: Mapping[str, Json]) -> list[Values]:
    """In LangChain's form, even if they were given in OpenAI's."""
    calls: list[Values] = message.get("tool_calls") or []
    if not any("function" in one for one in calls):
        return calls
    return [
        {
            "name": one["function"]["name"],
            "args": json.loads(one["function"]["arguments"] or "{}"),
            "id": one.get("id"),
        }
        for one in calls
    ]
