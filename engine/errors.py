"""The one error that users are shown."""


class WugbenchError(Exception):
    """Bad input or a refused action. The message says what failed, where, and what to do next."""
