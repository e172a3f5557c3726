"""The works that the notebooks cite, as `references.toml` lists them."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Work:
    authors: str
    year: int
    title: str
    arxiv: str
    called: Sequence[str] = ()  # how the prose names it, where it gives no title

    @property
    def citation(self) -> str:
        """As Markdown."""
        link = f"[arXiv:{self.arxiv}](https://arxiv.org/abs/{self.arxiv})"
        return f"{self.authors} ({self.year}). *{self.title}*. {link}."

    def is_mentioned_in(self, text: str) -> bool:
        text = re.sub(r"data:[^\s)]*", "", text)  # a picture's base64 spells anything
        return any(each in text for each in (self.arxiv, self.title, *self.called))


_LISTED = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
WORKS = sorted((Work(**entry) for entry in _LISTED["works"]), key=lambda w: (w.authors, w.year))
