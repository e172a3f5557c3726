"""Builds one language's edition of the unit from a course directory's masters."""

import logging
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import SaveCells
from traitlets.config import Config, PyFileConfigLoader

from course.errors import InputError
from course.language import ENGLISH
from d3pm_solutions import material
from d3pm_solutions.publishing import prose
from d3pm_solutions.publishing.files import read_notebook
from d3pm_solutions.publishing.student_edition import StudentEdition


@dataclass(frozen=True)
class Course:
    """A folder with `source/d3pm/`: the checkout, or one that `d3pm init` made."""

    root: Path
    config: Config

    @classmethod
    def at(cls, root: Path) -> "Course":
        if not material.masters(root):
            raise InputError(f"{root} has no notebooks in source/d3pm; `d3pm init` makes a course")
        if not (root / "nbgrader_config.py").is_file():
            return cls(root, Config())
        try:
            return cls(root, PyFileConfigLoader("nbgrader_config.py", str(root)).load_config())
        except Exception as error:  # it is a Python file, so it may raise anything
            raise InputError(f"{root / 'nbgrader_config.py'} fails: {error!r}") from error

    @property
    def language(self) -> str:
        """The language of `release/d3pm`, which nbgrader's exchange hands out."""
        return StudentEdition(config=self.config).language

    @property
    def owns_the_kit(self) -> bool:
        """Whether this is the checkout, where the exercises and messages can be edited too."""
        return material.IS_CHECKOUT and self.root.samefile(material.ROOT)

    @property
    def languages(self) -> list[str]:
        folders = (path.name for path in self.root.glob("translations/[!.]*") if path.is_dir())
        return [ENGLISH, *sorted(folders)]

    @property
    def originals(self) -> list[Path]:
        """The English files that have translations."""
        pages = (self.root / "source" / material.ASSIGNMENT).glob("*.md")
        return [*material.masters(self.root), *sorted(pages)]

    def folder(self, language: str) -> Path:
        suffix = "" if language == self.language else f"-{language}"
        return self.root / "release" / (material.ASSIGNMENT + suffix)

    def translation_problems(self, language: str) -> list[str]:
        if language == ENGLISH:
            return []
        return [line for path in self.originals for line in prose.problems(path, language)]

    def edition(self, language: str, embed_kit: bool = False) -> dict[str, bytes]:
        """The edition's files, by their paths within its folder."""
        if language not in self.languages:
            raise InputError(f"no language {language!r}; choose from {', '.join(self.languages)}")
        source = self.root / "source" / material.ASSIGNMENT
        files = {
            path.relative_to(source).as_posix(): path.read_bytes()
            for path in sorted(source.rglob("*"))
            if path.is_file() and _is_handed_out(path.relative_to(source))
        }
        for path in self.originals:
            if path.suffix == ".ipynb":
                files[path.name] = self._student_notebook(path, language, embed_kit)
            elif language != ENGLISH:
                files[path.name] = f"{prose.translate(path, language)[prose.PAGE]}\n".encode()
        return files

    def _student_notebook(self, master: Path, language: str, embed_kit: bool) -> bytes:
        nb = read_notebook(master)
        resources = {
            "metadata": {"path": str(master.parent)},
            "nbgrader": {"assignment": material.ASSIGNMENT, "notebook": master.stem},
        }
        quiet = logging.Logger("d3pm release", logging.CRITICAL)  # the error below says it all
        try:
            for step in GenerateAssignment.preprocessors.default():
                if step is not SaveCells:  # a release leaves the gradebook alone
                    nb, resources = step(config=self.config, log=quiet).preprocess(nb, resources)
        except (RuntimeError, nbformat.ValidationError) as error:
            cause = " ".join(str(error.__context__ or error).split())[:300]
            raise InputError(f"{master.name}: {cause}") from error
        last = StudentEdition(config=self.config, language=language, embed_kit=embed_kit)
        last.folder = self.folder(language).name
        return f"{nbformat.writes(last.preprocess(nb, resources)[0])}\n".encode()


def _is_handed_out(path: Path) -> bool:
    """Not litter, and no notebook that would go out with its answers."""
    hidden = any(part.startswith(".") or part == "__pycache__" for part in path.parts)
    return not hidden and path.suffix != ".ipynb"
