"""Drives a real JupyterLab in a real Chromium.

    with running_lab(folder) as lab:
        notebook = lab.open("02_closed_form.ipynb", dark=True)
        notebook.run_all()
        notebook.screenshot(Path("page.png"))

The server listens on this machine only, behind a token, and keeps its settings in a temporary
folder. Set CHROMIUM to a browser's path if it is neither on PATH nor Playwright's own.
"""

import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from playwright.sync_api import Browser, Page, expect, sync_playwright

CHECKOUT = Path(__file__).parents[2]
PATIENCE_SECONDS = 120
expect.set_options(timeout=60_000)

_PANEL = "window.jupyterapp.shell.currentWidget"
_BROKEN = (
    "[data-mime-type='application/vnd.jupyter.stderr'], mjx-merror, .jupyter-widgets-error-widget"
)
_SETTINGS = {
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyterlab/docmanager-extension:plugin": {"autosave": False},
    # Otherwise only the cells in view are in the page.
    "@jupyterlab/notebook-extension:tracker": {"windowingMode": "none"},
}


@dataclass(frozen=True)
class Notebook:
    page: Page
    spare_pages: list[Page]

    def command(self, name, **arguments):
        """Runs one of JupyterLab's commands, and waits for it to end."""
        self.page.evaluate(
            "async ([name, args]) => { await window.jupyterapp.commands.execute(name, args) }",
            [name, arguments],
        )

    def run_all(self):
        self.command("notebook:run-all-cells")
        self.page.wait_for_function(
            "!document.querySelector('.jp-Notebook').innerText.includes('Loading widget')"
        )

    def run(self, *cell_ids):
        for cell_id in cell_ids:
            self.page.evaluate(f"{_PANEL}.content.activeCellIndex = {self._index(cell_id)}")
            self.command("notebook:run-cell")

    def cell(self, cell_id):
        """The locator of the cell with this id."""
        return self.page.locator(".jp-Notebook .jp-Cell").nth(self._index(cell_id))

    def _index(self, cell_id):
        ids = self.page.evaluate(f"{_PANEL}.content.widgets.map(cell => cell.model.id)")
        return ids.index(cell_id)

    def problems(self):
        """The text of every traceback, warning, dead widget and formula that did not render."""
        return self.page.locator(".jp-Notebook").locator(_BROKEN).all_inner_texts()

    def screenshot(self, path):
        """The whole notebook, from its first cell to its last."""
        cells = self.page.locator(".jp-Notebook .jp-Cell")
        size = self.page.viewport_size
        first, last = cells.first.bounding_box(), cells.last.bounding_box()
        height = round(last["y"] + last["height"] - first["y"]) + 200
        self.page.set_viewport_size({"width": size["width"], "height": height})
        cells.first.scroll_into_view_if_needed()
        self.page.locator(".jp-Notebook").screenshot(path=path)
        self.page.set_viewport_size(size)

    def close(self):
        self.page.evaluate(f"{_PANEL}.sessionContext.shutdown()")
        self.page.evaluate(f"{_PANEL}.dispose()")
        self.spare_pages.append(self.page)


@dataclass(frozen=True)
class Lab:
    browser: Browser
    url: str
    token: str
    spare_pages: list[Page] = field(default_factory=list)  # JupyterLab takes long to load

    def page(self):
        """A page that is logged in. nbgrader's pages ask a CDN for MathJax, which is refused."""
        page = self.browser.new_context(base_url=self.url).new_page()
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        page.context.route(
            lambda url: not url.startswith((self.url, "file:", "blob:")), lambda r: r.abort()
        )
        page.context.request.get(f"lab?token={self.token}")  # which also sets the XSRF cookie
        return page

    def open(self, path, dark=False, width=1100, height=1400):
        """Opens a notebook, by its path in the lab's folder, and waits for its kernel."""
        notebook = Notebook((self.spare_pages or [self._load()]).pop(), self.spare_pages)
        page = notebook.page
        page.set_viewport_size({"width": width, "height": height})
        theme = "JupyterLab Dark" if dark else "JupyterLab Light"
        notebook.command("apputils:change-theme", theme=theme)
        page.wait_for_selector(f"body[data-jp-theme-name='{theme}']", state="attached")
        notebook.command("docmanager:open", path=path)
        page.wait_for_function(f"{_PANEL}?.sessionContext?.kernelDisplayStatus == 'idle'")
        page.evaluate("window.jupyterapp.shell.collapseLeft()")
        page.wait_for_selector("#jupyterlab-splash", state="detached")
        return notebook

    def _load(self):
        page = self.browser.new_context().new_page()
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        workspace = secrets.token_hex(4)  # a new one, so that no earlier notebook is reopened
        page.goto(f"{self.url}lab/workspaces/{workspace}?token={self.token}")
        page.wait_for_selector(".jp-Launcher")
        return page


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        path = _find_chromium(playwright.chromium.executable_path)
        with playwright.chromium.launch(executable_path=path) as browser:
            yield browser


@contextmanager
def running_lab(folder):
    """JupyterLab, serving `folder`. Its kernels can import the checkout."""
    with ExitStack() as stack:
        browser = stack.enter_context(chromium())
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        token = secrets.token_hex(16)
        url = stack.enter_context(_server(folder, home, token))
        yield Lab(browser, url, token)


def _find_chromium(playwrights_own):
    names = [os.environ.get("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"]
    for name in filter(None, [*names, playwrights_own]):
        if path := shutil.which(name):
            return path
    stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    return stop("no Chromium found: install it, or run `playwright install chromium`")


def _configure(home, plugin, values):
    file = home / "settings" / f"{plugin.replace(':', '/')}.jupyterlab-settings"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(values), encoding="utf-8")


@contextmanager
def _server(folder, home, token):
    for plugin, values in _SETTINGS.items():
        _configure(home, plugin, values)
    environment = os.environ | {
        "IPYTHONDIR": str(home / "ipython"),
        "JUPYTERLAB_SETTINGS_DIR": str(home / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(home / "workspaces"),
        "JUPYTER_CONFIG_DIR": str(home / "config"),
        "JUPYTER_DATA_DIR": str(home / "data"),
        "JUPYTER_RUNTIME_DIR": str(home / "runtime"),
        "JUPYTER_TOKEN": token,
        "PYTHONPATH": os.pathsep.join([str(CHECKOUT), os.environ.get("PYTHONPATH", "")]),
    }
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"]
    command += ["--ip=127.0.0.1", "--port=0", "--LabApp.expose_app_in_browser=True"]
    command += ["--LabApp.extension_manager=readonly"]  # the default one asks the internet
    log = home / "server.log"
    with log.open("wb") as output:
        server = subprocess.Popen(
            command, cwd=folder, env=environment, stdout=output, stderr=output
        )
    try:
        yield _wait_for_url(server, home / "runtime", log)
    finally:
        server.terminate()
        try:
            server.wait(20)
        except subprocess.TimeoutExpired:
            server.kill()
            server.wait()


def _wait_for_url(server, runtime, log):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        # The server writes its HTML page once the JSON file beside it is complete.
        if any(runtime.glob("jpserver-*-open.html")):
            info = next(runtime.glob("jpserver-*.json"))
            return json.loads(info.read_text(encoding="utf-8"))["url"]
        time.sleep(0.1)
    raise RuntimeError(f"JupyterLab did not start:\n{log.read_text(encoding='utf-8')}")
