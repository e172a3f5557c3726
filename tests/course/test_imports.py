"""Imports run one way, and the kit needs only what Colab has."""

import ast
import sys
from pathlib import Path

import course

COLAB_HAS = {
    "numpy",
    "matplotlib",
    "ipywidgets",
    "IPython",
    "torch",
    "tqdm",
    "transformers",
    "huggingface_hub",
    "google",
}


def test_the_kit_imports_neither_the_solutions_nor_anything_that_colab_lacks():
    imported = set()
    for path in Path(course.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module)
    packages = {name.partition(".")[0] for name in imported}
    assert packages - sys.stdlib_module_names - COLAB_HAS == {"course"}
