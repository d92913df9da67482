"""The Theia IDE. Each of its packages ships its source, which is put together as one project."""

import json
import shutil
from pathlib import Path

from bench.corpora.corpus import Corpus
from bench.languages import TYPESCRIPT
from bench.process import must

# These bring in some forty more.
PACKAGES = """
    ai-anthropic ai-chat-ui ai-claude-code ai-code-completion ai-copilot ai-core-ui ai-editor
    ai-google ai-history ai-ide ai-mcp-server ai-mcp-ui ai-openai ai-terminal collaboration
    dev-container getting-started keymaps memory-inspector metrics mini-browser plugin-dev
    plugin-ext-vscode property-view remote scm-extra secondary-window terminal-manager toolbar
    vsx-registry
"""
# What its own repository has as development dependencies.
TYPES = (
    "@types/chai@4.3.20",
    "@types/mocha@10.0.10",
    "@types/node@22.10.0",
    "@types/react@18.3.12",
    "@types/react-dom@18.3.1",
    "@types/sinon@10.0.20",
)
COMPILER_OPTIONS = {
    "noEmit": True,
    "skipLibCheck": True,
    "strict": False,
    "noImplicitAny": True,
    "strictNullChecks": True,
    "experimentalDecorators": True,
    "useDefineForClassFields": False,
    "noUncheckedSideEffectImports": False,
    "jsx": "react",
    "target": "es2023",
    "module": "preserve",
    "types": ["node", "mocha"],
}


def _fetch(_: Path, version: str, root: Path) -> None:
    (root / "packages").mkdir(parents=True)
    (root / "package.json").write_text('{"private": true}\n')
    packages = [f"@theia/{name}@{version}" for name in PACKAGES.split()]
    flags = ["--ignore-scripts", "--no-audit", "--save-exact", "--legacy-peer-deps"]
    must("npm", "install", *flags, *packages, *TYPES, cwd=root)

    paths: dict[str, list[str]] = {}
    for source in sorted(root.glob("node_modules/@theia/*/src")):
        paths |= _move_into_project(source.parent, root)

    config = {"compilerOptions": COMPILER_OPTIONS | {"paths": paths}, "include": ["packages/*/src"]}
    (root / "tsconfig.json").write_text(json.dumps(config, indent=2) + "\n")


def _move_into_project(package: Path, root: Path) -> dict[str, list[str]]:
    """Gives the `paths` that lead from what was built to its source."""
    manifest = json.loads((package / "package.json").read_text())
    name, folder = manifest["name"], f"./packages/{package.name}"
    shutil.rmtree(package / "lib", ignore_errors=True)
    (package / "package.json").unlink()
    package.rename(root / folder)

    paths = {f"{name}/lib/*": [f"{folder}/src/*"], f"{name}/*": [f"{folder}/*"]}
    if entry := manifest.get("typings") or manifest.get("types") or manifest.get("main"):
        module = entry.replace("lib/", "src/").removesuffix(".d.ts").removesuffix(".js")
        paths[name] = [f"{folder}/{module}"]
    return paths


THEIA = Corpus(
    "theia", "1.74.1", TYPESCRIPT, "packages", _fetch, "packages/core/src/common/event.ts:fire"
)
