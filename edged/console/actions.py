"""A submitted form, as the parameters of the operation that it asks for."""

from collections.abc import Mapping

import msgspec

from edged.core.data import Json, Values
from edged.core.errors import Invalid


def operation_of(form: Mapping[str, str]) -> tuple[str, Values]:
    """What the page showed comes back in the form, so the board does that or nothing."""
    match form:
        case {"do": "approve" | "change" as verdict, "id": approval, "call": call} if _json(call):
            if bool(changes := _changes(form)) != (verdict == "change"):
                raise Invalid("new values go with 'Approve with changes', so nothing was done")
            shown = {"approval": approval, "call": _json(call), "note": form.get("note")}
            return "approve", shown | {"changes": changes or None}
        case {"do": "deny", "id": approval}:
            return "deny", {"approval": approval, "note": form.get("note")}
        case {"do": "continue", "id": question}:
            return "answer", {"question": question}
        case {"do": "answer", "id": question, "value": value}:
            return "answer", {"question": question, "value": _value(value)}
        case {"do": "happened" | "not-happened" as verdict, "run": run, "key": key}:
            result = _json(form["result"]) if form.get("result") and verdict == "happened" else None
            happened = verdict == "happened"
            return "resolve", {"run": run, "call": key, "happened": happened, "result": result}
    raise Invalid("the form is not complete, so nothing was done")


def _changes(form: Mapping[str, str]) -> Values:
    """Each field that is filled in. They start empty, so that a change is never an accident."""
    filled = {key: text.strip() for key, text in form.items() if key.startswith("set.")}
    return {key.removeprefix("set."): _value(text) for key, text in filled.items() if text}


def _json(text: str) -> Json:
    try:
        return msgspec.json.decode(text)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise Invalid(f"that is not JSON ({error}), so nothing was done") from None


def _value(text: str) -> Json:
    """As `edged answer` reads it: a bare word is text, and what starts as JSON must be JSON."""
    try:
        return _json(text)
    except Invalid:
        if text.lstrip().startswith(("{", "[", '"')):
            raise
        return text
