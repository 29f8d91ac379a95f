"""The model that a site file asks for."""

from contextlib import AbstractAsyncContextManager, nullcontext
from typing import TYPE_CHECKING

from edged.core.clock import Clock
from edged.core.model import Model
from edged.model.settings import ModelSettings

if TYPE_CHECKING:
    from edged.model.local.client import LocalModel
    from edged.model.remote.client import RemoteModel
    from edged.model.remote.fallback import WithFallback


def open_model(
    settings: ModelSettings | None, clock: Clock
) -> AbstractAsyncContextManager[Model | None]:
    if settings is None:
        return nullcontext()
    model = model_of(settings, clock)
    return model if isinstance(model, AbstractAsyncContextManager) else nullcontext(model)


def model_of(settings: ModelSettings, clock: Clock) -> "LocalModel | RemoteModel | WithFallback":
    if settings.is_remote:
        from edged.model.remote.client import RemoteModel

        if not settings.fallback:
            return RemoteModel(settings, clock)
    from edged.model.local.client import LocalModel

    if not settings.fallback:
        return LocalModel(settings, clock)
    from edged.model.remote.fallback import WithFallback

    return WithFallback(
        RemoteModel(settings, clock), LocalModel(settings.of_fallback, clock), clock
    )
