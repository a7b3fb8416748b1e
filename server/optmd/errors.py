"""Failures that the user can act on."""


class OptmdError(Exception):
    """The job could not be done. The message says why and what to do; no traceback is shown."""
