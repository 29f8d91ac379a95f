"""The model that a site file asks for."""

from contextlib import AbstractAsyncContextManager, nullcontext

from edged.core.clock import Clock
from edged.core.model import Model
from edged.model.settings import ModelSettings


def open_model(
    settings: ModelSettings | None, clock: Clock
) -> AbstractAsyncContextManager[Model | None]:
    if settings is None:
        return nullcontext()
    if settings.url:
        from edged.model.remote.client import RemoteModel

        return nullcontext(RemoteModel(settings, clock))
    from edged.model.local.client import LocalModel

    return LocalModel(settings, clock)
