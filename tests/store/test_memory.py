import pytest

from edged.core.errors import Invalid
from edged.store import Store
from edged.testing import ManualClock


@pytest.fixture
def memory():
    with Store(clock=ManualClock()) as store:
        for number in range(250):
            store.memory.put(
                ["pumps", "ab"[number % 2]],
                f"{number:03}",
                {"hours": number, "by": {"name": "xy"[number % 2]}},
            )
        store.memory.put(["pumpsets"], "other", {"hours": 5})
        yield store.memory


def keys(items):
    return [item.key for item in items]


def test_a_prefix_matches_whole_names(memory):
    assert len(memory.search(["pumps"], limit=1000)) == 250
    assert memory.list_namespaces() == [("pumps", "a"), ("pumps", "b"), ("pumpsets",)]
    assert memory.list_namespaces(["pumps"], offset=1) == [("pumps", "b")]


def test_filters_and_paging(memory):
    wanted = {"hours": {"$gte": 240, "$ne": 243}, "by": {"name": "y"}}
    assert keys(memory.search([], filter=wanted)) == ["241", "245", "247", "249"]
    assert keys(memory.search([], filter=wanted, offset=1, limit=2)) == ["245", "247"]
    with pytest.raises(Invalid, match=r"did you mean '\$gte'"):
        memory.search([], filter={"hours": {"$gtee": 1}})


def test_replacing_and_deleting(memory):
    memory.put(["pumpsets"], "other", [1])
    assert memory.get(["pumpsets"], "other").value == [1]
    memory.delete(["pumpsets"], "other")
    assert memory.get(["pumpsets"], "other") is None


@pytest.mark.parametrize("namespace", ["pumps", [], [""], [1]])
def test_a_namespace_is_a_list_of_names(memory, namespace):
    with pytest.raises(Invalid, match="a list of names"):
        memory.put(namespace, "key", 1)
