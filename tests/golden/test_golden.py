"""edged still sends all the JSON that its first release did. Never record released.json again."""

import json
import re
import shutil
from pathlib import Path

import pytest

from edged.views.events import TYPES
from tests.golden.scenario import record

RELEASED = json.loads(Path(__file__).with_name("released.json").read_text())
REWORDED = ('lamp.read read {"active":false}', "lamp.read: active is false")
"""The one sentence for a person that has changed: as it was released, and as it is now."""


def without_additions(found, released):
    """An object may have gained keys, and a sentence for a person may have gained a clause."""
    if isinstance(found, str) and isinstance(released, str) and " " in released:
        return released if found.startswith(f"{released.replace(*REWORDED)}, ") else found
    if isinstance(found, dict) and isinstance(released, dict):
        return {
            key: without_additions(found[key], released[key]) for key in found if key in released
        }
    if isinstance(found, list) and isinstance(released, list) and len(found) == len(released):
        return list(map(without_additions, found, released))
    return found


@pytest.mark.slow
@pytest.mark.parametrize("by_command", [False, True], ids=["socket", "command line"])
def test_the_json_is_unchanged_but_for_added_keys(by_command):
    if by_command and not (shutil.which("mosquitto") or shutil.which("/usr/sbin/mosquitto")):
        pytest.skip("needs mosquitto")
    released = {
        name: one for name, one in RELEASED.items() if name.startswith("edged:") == by_command
    }
    assert without_additions(record(by_command=by_command), released) == released


def test_the_record_has_every_type_of_event_and_notification():
    assert set(re.findall(r'"type": "(\w+)"', json.dumps(RELEASED))) >= set(TYPES) - {"values"}
    assert {one["event"] for one in RELEASED["notifications"]} == {
        *("incident", "approval", "question", "doubt", "outcome", "test")
    }
