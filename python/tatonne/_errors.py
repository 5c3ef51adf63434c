class Error(Exception):
    """The work failed, as when a gradient is not finite or a server does not answer."""

    __module__ = "tatonne"


class InputError(Error, ValueError):
    """A scenario, a setting or some feedback was refused. Nothing has changed."""

    __module__ = "tatonne"


class UnsettledWarning(UserWarning):
    """The solver missed its tolerance. The result is the best that it found."""

    __module__ = "tatonne"
