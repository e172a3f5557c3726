"""The language that the kit speaks. Messages are keyed by their English text, as in gettext."""

from collections.abc import Iterator
from contextlib import contextmanager

from course import generated_files
from course.errors import InputError

ENGLISH = "en"
_current = ENGLISH


def languages() -> list[str]:
    """The languages that the kit has messages for."""
    return [ENGLISH, *generated_files.names("messages")]


def current_language() -> str:
    return _current


def require_language(language: str) -> None:
    if language not in languages():
        raise InputError(f"no language {language!r}; choose from {', '.join(languages())}")


def use_language(language: str) -> None:
    """Show checks, hints and widgets in this language from now on."""
    global _current
    require_language(language)
    _current = language


@contextmanager
def speaking(language: str) -> Iterator[None]:
    """Use a language inside a `with` block only."""
    before = _current
    use_language(language)
    try:
        yield
    finally:
        use_language(before)


def _(message: str) -> str:
    """A message in the current language, or in English where it has no translation."""
    if _current == ENGLISH:
        return message
    return generated_files.read(f"messages/{_current}").get(message, message)


def N_(message: str) -> str:
    """Marks a message for the catalogue. Pass it through `_` when it is shown."""
    return message
