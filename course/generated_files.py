"""Reads what `d3pm release` computes ahead of time for the kit."""

import json
from functools import cache
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).with_name("generated")


def parse(name: str) -> Any:
    """The contents of `generated/<name>.json`."""
    return json.loads((FOLDER / f"{name}.json").read_text(encoding="utf-8"))


read = cache(parse)


def names(folder: str) -> list[str]:
    """What `generated/<folder>/` holds."""
    return sorted(path.stem for path in (FOLDER / folder).glob("*.json"))
