"""A code base that suites ask about: a pinned release, or anyone's checkout."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from bench.cache import cached
from bench.checkouts.copies import copy_of
from bench.languages import LANGUAGES, Language
from bench.sandbox import Sandbox

# Is given an empty folder for downloads, the version, and the path at which to make the project.
Fetch = Callable[[Path, str, Path], None]


@dataclass(frozen=True)
class Corpus:
    name: str
    version: str
    language: Language
    # Symbols are drawn from the files under here, and their uses looked for everywhere.
    library: str
    source: Fetch | Path
    # A much used method whose name other types have too, as `path:name`. Else one is looked for.
    common_member: str = ""

    @staticmethod
    def of_checkout(root: Path) -> "Corpus":
        language = max(LANGUAGES, key=lambda each: len(each.paths(root)))
        return Corpus(root.name, "", language, "", root)

    def __str__(self) -> str:
        return f"{self.name} {self.version}".strip()

    def path(self) -> Path:
        source = self.source
        if isinstance(source, Path):
            return source

        def build(folder: Path) -> None:
            (folder / "downloads").mkdir()
            source(folder / "downloads", self.version, folder / "root")

        return cached(f"corpora/{self.name}-{self.version}", build) / "root"

    def sandbox(self) -> AbstractContextManager[Sandbox]:
        return copy_of(self.path())
