import pytest

from edged.model import cache
from edged.model.messages import Setup
from edged.model.settings import ModelSettings


@pytest.fixture(scope="session")
def worker():
    """The real model, in the tests' own process."""
    from edged.model.worker import Worker

    model, embedding = ModelSettings(name="default").files()
    return Worker(Setup(str(model), str(embedding), 2, 2048, str(cache.folder() / "prefixes")))
