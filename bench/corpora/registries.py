"""Downloads that are more than one command of a registry's client."""

from pathlib import Path

from bench.process import must


def vendor_crate(folder: Path, name: str, version: str) -> Path:
    """The source of a crate. Those of its dependencies are beside it."""
    manifest = folder / "Cargo.toml"
    manifest.write_text(
        '[package]\nname = "fetch"\nedition = "2021"\n[lib]\npath = "lib.rs"\n[workspace]\n'
        f'[dependencies]\n{name} = "={version}"\n'
    )
    must("cargo", "vendor", "vendor", cwd=folder)
    manifest.unlink()
    return folder / "vendor" / name


def download_debian_source(folder: Path, package: str) -> None:
    """Few systems list source packages, so apt gets lists of its own, from the system's mirror."""
    line = "deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)"
    mirrors = must("apt-get", "indextargets", "--format", line, "Origin: Debian", cwd=folder)

    state = folder / "apt"
    for name in ("lists/partial", "parts", "cache"):
        (state / name).mkdir(parents=True)
    (state / "sources.list").write_text("\n".join(sorted(set(mirrors.splitlines()))) + "\n")

    settings = [
        f"-oDir::Etc::SourceList={state / 'sources.list'}",
        f"-oDir::Etc::SourceParts={state / 'parts'}",
        f"-oDir::State::Lists={state / 'lists'}",
        f"-oDir::Cache={state / 'cache'}",
    ]
    must("apt-get", *settings, "update", cwd=folder)
    must("apt-get", *settings, "source", "--download-only", package, cwd=folder)
