"""Dolt's SQL engine, with its tests."""

import json
import shutil
from pathlib import Path

from bench.corpora.corpus import Corpus
from bench.languages import GO
from bench.process import must

MODULE = "github.com/dolthub/go-mysql-server"
# What follows the last release in the module's pseudo-version.
COMMIT = "-0.20260812191550-bda99d66b4bf"


def _fetch(folder: Path, version: str, root: Path) -> None:
    download = must("go", "mod", "download", "-json", f"{MODULE}@v{version}{COMMIT}", cwd=folder)
    shutil.copytree(json.loads(download)["Dir"], root)
    must("chmod", "-R", "u+w", root, cwd=folder)

    # A generator's tables: 4.6 million lines that nobody edits.
    shutil.rmtree(root / "sql/encodings/generate")

    # Of its two regex engines, the one in pure Go needs no C library.
    (root / "internal/regex/regex_cgo.go").unlink()
    pure = root / "internal/regex/regex_pure.go"
    pure.write_text(pure.read_text().replace("//go:build gms_pure_go\n", ""))

    must("go", "mod", "download", cwd=root)


GO_MYSQL_SERVER = Corpus(
    "go-mysql-server", "0.20.1", GO, "sql", _fetch, "sql/expression/literal.go:Eval"
)
