"""The ways in which a request to a model's server fails, by what to do next."""

from edged.core.errors import ModelError


class Unreachable(ModelError):
    """The link or the server is down or busy, so another model may stand in."""


class Transient(Unreachable):
    """It is worth trying again."""


class OptionRefused(ModelError):
    """The server does not take one of the options."""

    def __init__(self, message: str, option: str):
        super().__init__(message)
        self.option = option
