"""Django with its tests, from its source distribution."""

import sys
from dataclasses import replace
from pathlib import Path

from bench.corpora.corpus import Corpus
from bench.languages import PYTHON
from bench.process import must

DEPENDENCIES = ("asgiref==3.9.1", "sqlparse==0.5.3")


def _fetch(folder: Path, version: str, root: Path) -> None:
    download = ["download", "--no-deps", "--no-binary", "django", "--ignore-requires-python"]
    must(sys.executable, "-m", "pip", *download, f"django=={version}", cwd=folder)
    must("tar", "xzf", next(folder.glob("*.tar.gz")), cwd=folder)
    next(folder.glob("*/pyproject.toml")).parent.rename(root)

    must(sys.executable, "-m", "venv", ".venv", cwd=root)
    must(root / ".venv/bin/pip", "install", *DEPENDENCIES, cwd=root)


DJANGO = Corpus("django", "5.2", PYTHON, "django", _fetch, "django/db/models/query.py:filter")
# 5.2 is just short of 500,000 lines.
DJANGO_6 = replace(DJANGO, name="django-6", version="6.1.4")
