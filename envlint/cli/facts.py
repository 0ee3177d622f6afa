import click

from envlint.cli.options import input_options, policy_options, with_input_flags
from envlint.cli.output import emit
from envlint.engine.lint import measured
from envlint.errors import Location, mistakes_at
from envlint.facts import baseline as comparison
from envlint.language.queries import Names, compile_query
from envlint.language.scope import Facts, Scope
from envlint.policy.policy import load_policy
from envlint.readers.runs import find_one_run, find_one_with_partners
from envlint.records import plain
from envlint.safe_text import to_json


@click.command("facts")
@click.argument("path")
@click.option(
    "--query", metavar="JMESPATH", default="@", help="Print only what this query selects."
)
@click.option("--baseline", metavar="PATH", help="An earlier run, to fill in `baseline`.")
@policy_options
@input_options
def command(
    path: str,
    query: str,
    baseline: str | None,
    policy: str | None,
    enforce: tuple[str, ...],
    input_format: str | None,
    maps: tuple[str, ...],
) -> None:
    """Print the document that rules see.

    It is measured as the policy's `measure` says.
    """
    loaded = with_input_flags(load_policy(policy, enforce=enforce), input_format, maps)
    run, partners = find_one_with_partners(path, loaded.input)
    measure, names = loaded.measure(run), Names(shared=loaded.shared)
    with mistakes_at(Location("--query")):
        compiled = compile_query(query, names)
        with measured(run, measure, loaded.input, partners) as document:
            if baseline:
                with measured(
                    find_one_run(baseline, loaded.input), measure, loaded.input
                ) as earlier:
                    summary = comparison.summarise(earlier)
                document["baseline"] = comparison.compare(summary, document, measure)
            emit(to_json(plain(Scope(Facts(document), names, {}).select(compiled))))
