"""The one exception that bad input raises."""


class InputError(ValueError):
    """A file or argument that cannot be used. The message is one line and names the cause."""
