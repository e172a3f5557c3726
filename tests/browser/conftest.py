import shutil

import pytest

from tests.support.lab import CHECKOUT, running_lab


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """JupyterLab on a copy of the release, and of the masters as a filled-in edition."""
    folder = tmp_path_factory.mktemp("lab")
    shutil.copytree(CHECKOUT / "release", folder, dirs_exist_ok=True)
    shutil.copytree(CHECKOUT / "source" / "d3pm", folder / "masters")
    with running_lab(folder) as running:
        yield running
