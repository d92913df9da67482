"""ICU's libraries, from Debian's source package."""

from pathlib import Path

from bench.corpora.compile_database import write_compile_database
from bench.corpora.corpus import Corpus
from bench.corpora.registries import download_debian_source
from bench.languages import CPP
from bench.process import must

# As its makefiles have them.
FLAGS = {
    "common": ["-DU_COMMON_IMPLEMENTATION", "-Icommon"],
    "i18n": ["-DU_I18N_IMPLEMENTATION", "-Icommon", "-Ii18n"],
    "io": ["-DU_IO_IMPLEMENTATION", "-Icommon", "-Ii18n", "-Iio"],
}


def _fetch(folder: Path, version: str, root: Path) -> None:
    download_debian_source(folder, "icu")
    root.mkdir()
    libraries = [f"icu/source/{library}" for library in FLAGS]
    archive = folder / f"icu_{version}.orig.tar.gz"
    must("tar", "xzf", archive, "--strip-components=2", *libraries, cwd=root)

    commands = {
        file: ["c++", "-std=c++11", *flags]
        for library, flags in FLAGS.items()
        for file in (root / library).glob("*.cpp")
    }
    write_compile_database(root, commands)


ICU = Corpus("icu", "72.1", CPP, "", _fetch, "common/unicode/unistr.h:length")
