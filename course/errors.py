"""The one error that is the user's to mend, as opposed to a bug of ours."""

import difflib
from collections.abc import Collection


class OneLine(BaseException):
    """IPython shows it as its message alone, since the traceback would be all ours."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


class InputError(ValueError, OneLine):
    """Bad input. The message is one line that names the cause."""


def unknown(name: object, known: Collection[str]) -> InputError:
    """For a name that is not among those known. It suggests the nearest."""
    from course.language import _  # which imports this module

    if nearest := difflib.get_close_matches(str(name), list(known), n=1):
        sentence = _("There is no {name!r}. Did you mean {nearest!r}?")
        return InputError(sentence.format(name=name, nearest=nearest[0]))
    sentence = _("There is no {name!r}. Choose from {known}.")
    return InputError(sentence.format(name=name, known=", ".join(known)))
