"""Renames random declarations, with asklsp and with the bare server."""

from functools import partial
from itertools import islice

from bench.checkouts.declarations import Declarations
from bench.options import Options
from bench.report import Report
from bench.suites.patches.names import renames
from bench.suites.patches.timing import time_renames
from bench.suites.patches.trial import Trial, for_each_checkout

SAMPLES = 50


def run(options: Options) -> None:
    caption = f"Renames drawn with seed {options.seed}, judged by the project's compiler."
    with Report("renames", caption, options) as report:
        for_each_checkout(report, options, _measure)


def _measure(trial: Trial, options: Options) -> None:
    declarations = Declarations(trial.lsp, trial.judge.sources)
    candidates = renames(declarations, trial.lsp.sandbox, trial.language, options.seed)

    draws = list(islice(candidates, options.samples or SAMPLES))
    # How long a server takes to load is not what is measured here.
    for first in draws[:1]:
        trial.asklsp.ask("refs", str(first.declaration.symbol), "--timeout", "250")

    for rename in draws:
        trial.try_asklsp(rename, *rename.arguments)
        if options.with_bare:
            symbol = rename.declaration.symbol
            trial.try_server(
                rename, partial(trial.lsp.at, "rename", symbol, newName=rename.new_name)
            )

    if options.with_bare:
        time_renames(trial, candidates)
