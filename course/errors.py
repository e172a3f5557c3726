"""The one error that is the user's to mend, as opposed to a bug of ours."""


class InputError(ValueError):
    """Bad input. The message is one line that names the cause."""
