"""Where the unit's own notebooks and translations are: in the checkout, or in the wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
IS_CHECKOUT = not (_PACKAGE / "bundled").is_dir()
ROOT = _PACKAGE.parent if IS_CHECKOUT else _PACKAGE / "bundled"
KIT_SUFFIXES = (".py", ".json", ".toml", ".npz", ".gz", ".md")  # any other file there is a stray
