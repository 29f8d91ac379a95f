"""How long a search by meaning takes once its query is embedded, beside LangGraph's store.

    python tools/search.py [--items 10000]

The vectors are random, with the local model's 384 numbers. Each figure is the median of 21 queries.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
from langgraph.store.memory import InMemoryStore

from edged import Store

DIMS = 384


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--items", type=int, default=10_000)
    count = parser.parse_args().items
    vectors = np.random.default_rng(0).normal(size=(count + 21, DIMS)).tolist()
    index = {
        "embed": lambda texts: [vectors[int(one)] for one in texts],
        "dims": DIMS,
        "fields": ["no"],
    }
    values = {str(no): {"no": str(no), "text": "x" * 400} for no in range(count)}

    def search(memory):
        times, found = [], []
        for query in range(count, count + 21):
            began = time.perf_counter()
            found.append([one.key for one in memory.search(("notes",), query=str(query))])
            times.append(time.perf_counter() - began)
        return statistics.median(times), found

    peer = InMemoryStore(index=index)
    for key, value in values.items():
        peer.put(("notes",), key, value)
    theirs, expected = search(peer)
    print(f"LangGraph, in memory: {theirs * 1e3:.0f} ms")
    for name, key in (("edged, on disk", None), ("edged, encrypted", "a key")):
        with (
            tempfile.TemporaryDirectory() as folder,
            Store(Path(folder, "db"), index=index, key=key) as store,
        ):
            store.memory.put_many(["notes"], values)
            ours, found = search(store.memory)
        assert found == expected
        print(f"{name}: {ours * 1e3:.0f} ms, which is {ours / theirs:.2f} times that")


if __name__ == "__main__":
    main()
