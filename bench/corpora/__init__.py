"""Pinned code bases, each fetched by its registry's own client."""

from bench.corpora.corpus import Corpus
from bench.corpora.django import DJANGO, DJANGO_6
from bench.corpora.go_mysql_server import GO_MYSQL_SERVER
from bench.corpora.hibernate import HIBERNATE
from bench.corpora.icu import ICU
from bench.corpora.rust_analyzer import RUST_ANALYZER
from bench.corpora.small import GOLDMARK, LUA, REGEX_SYNTAX, RXJS
from bench.corpora.theia import THEIA
from bench.errors import BenchError
from bench.options import Options

__all__ = ["CORPORA", "DJANGO", "LARGE", "QUICK", "Corpus", "chosen"]

# Their servers are ready in seconds.
QUICK = [DJANGO, RXJS, REGEX_SYNTAX, GOLDMARK, LUA]
# Each has 3,000 files or 500,000 lines, and its dependencies.
LARGE = [DJANGO_6, THEIA, GO_MYSQL_SERVER, HIBERNATE, ICU, RUST_ANALYZER]
CORPORA = {corpus.name: corpus for corpus in [*QUICK, *LARGE]}


def chosen(options: Options, default: list[Corpus]) -> list[tuple[Corpus, str]]:
    """The corpora of a run, each with its server. `--server` alone selects those it serves."""
    named = [CORPORA[name] for name in options.corpora]
    named += map(Corpus.of_checkout, options.checkouts)
    corpora = named or default

    if options.server:
        corpora = [each for each in named or QUICK if options.server in each.language.servers]
        if not corpora:
            raise BenchError(f"{options.server} serves no such corpus")
    return [(corpus, options.server or corpus.language.default_server) for corpus in corpora]
