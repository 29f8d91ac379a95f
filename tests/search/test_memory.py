"""Search by meaning in the long-term store, on real sqlite-vec."""

import pytest

from edged import EdgedError, InMemoryStore, LocalEmbeddings, Store
from edged.testing import ManualClock


def letters(texts):
    return [[text.count(one) + 0.01 for one in "abc"] for text in texts]


def found(memory, query, prefix=(), **options):
    return [one.key for one in memory.search(prefix, query=query, **options)]


def test_it_ranks_as_langgraphs_store_does():
    from langgraph.store.memory import InMemoryStore as Theirs

    def use(kind):
        memory = kind(index={"embed": letters, "dims": 3, "fields": ["title", "steps[*].text"]})
        memory.put(("x",), "1", {"title": "aab", "kind": "k"})
        memory.put(("x", "y"), "2", {"title": "ccb", "steps": [{"text": "aaaab"}], "kind": "j"})
        memory.put(("x",), "3", {"title": "a", "other": "bc", "kind": "k"}, index=["other"])
        memory.put(("z",), "4", {"title": "a"})
        asked = [{}, {"filter": {"kind": "k"}}, {"limit": 1, "offset": 1}]
        return [
            [(one.key, round(one.score, 4)) for one in memory.search(("x",), query="a", **more)]
            for more in asked
        ]

    assert use(InMemoryStore) == use(Theirs)


def test_what_is_replaced_deleted_or_expired_is_not_found():
    with Store(clock=(clock := ManualClock()), index={"embed": letters}) as store:
        memory = store.memory
        memory.put_many(["n"], {"kept": "ab", "replaced": "a", "deleted": "a"})
        memory.put(["n"], "expired", "a", ttl=1)
        memory.put(["n"], "replaced", "a", index=False)
        memory.delete(["n"], "deleted")
        clock.advance(2)
        assert found(memory, "a") == ["kept"]


def test_a_store_with_vectors_opens_without_an_index(tmp_path):
    with Store(tmp_path / "db", index={"embed": letters}, key="k") as store:
        store.memory.put(["n"], "1", "a")
    with Store(tmp_path / "db", key="k") as store:
        assert found(store.memory, None) == ["1"]
        with pytest.raises(EdgedError, match="needs a store with an 'index'"):
            found(store.memory, "a")
    with Store(tmp_path / "db", index={"embed": letters}, key="k") as store:
        assert found(store.memory, "a") == ["1"]


@pytest.mark.parametrize(
    ("index", "message"),
    [
        ({"embed": "openai:small"}, "needs 'embed'"),
        ({"embed": letters, "field": []}, "did you mean 'fields'"),
        ({"embed": letters, "dims": 4}, "gave 3 numbers"),
        ({"embed": lambda texts: [[0, 0]]}, "zero or not finite"),
        ({"embed": lambda texts: []}, "0 vectors for 1 texts"),
    ],
)
def test_a_wrong_index_is_named(index, message):
    with pytest.raises(EdgedError, match=message):
        InMemoryStore(index=index).put(["n"], "1", "a")


@pytest.mark.model
async def test_the_real_model_finds_a_note_that_shares_no_word_with_the_query():
    memory = InMemoryStore(index={"embed": (model := LocalEmbeddings())})
    for key, text in {
        "power": "Battery runs flat overnight",
        "link": "Modem drops its connection",
    }.items():
        await memory.aput(["notes"], key, text)
    nearest = [
        (await memory.asearch([], query=one))[0].key for one in ("no internet", "low voltage")
    ]
    model.close()
    assert nearest == ["link", "power"]
