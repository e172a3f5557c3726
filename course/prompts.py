"""How a prompt is typed, for every model that fills in blanks."""

import re
import unicodedata

_BLANK = re.compile(r"(\\*)([_＿])")


def normalised(text: str) -> str:
    """In the one form that both training text and prompts take: NFC, with `\\n` to end a line."""
    return unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", text))


def between_blanks(prompt: str) -> list[str]:
    r"""The texts before, between and after the prompt's blanks.

    `_` is a blank, and `\_` is an underscore. Just before either, `\\` is one backslash.
    """
    first, *parts = _BLANK.split(normalised(prompt))
    texts = [first]
    for backslashes, underscore, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        texts[-1] += "\\" * (len(backslashes) // 2)
        if len(backslashes) % 2:
            texts[-1] += underscore + text
        else:
            texts.append(text)
    return texts
