"""Lists the Python libraries in a folder, each with its version and licence."""

import sys
from importlib.metadata import distributions


def licence(metadata):
    named = [one for one in metadata.get_all("Classifier", []) if one.startswith("License ::")]
    stated = metadata.get("License", "").partition("\n")[0]
    classified = ", ".join(one.rpartition(":: ")[2] for one in named)
    return metadata.get("License-Expression") or classified or stated or "see its folder"


print("Each one's licence is in its .dist-info folder, under /usr/lib/edged.\n")
for one in sorted(distributions(path=sys.argv[1:]), key=lambda one: one.name.lower()):
    print(f"{one.name} {one.version}: {licence(one.metadata)}")
