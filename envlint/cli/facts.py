import click

from envlint.cli.output import emit
from envlint.engine.lint import measured
from envlint.errors import EnvlintError, Location
from envlint.facts import baseline as comparison
from envlint.language.queries import Names, compile_query
from envlint.language.scope import Facts, Scope
from envlint.language.types import Mistake
from envlint.record_schema import plain
from envlint.runs.find import find_one_run
from envlint.safe_text import to_json


@click.command("facts")
@click.argument("path")
@click.option(
    "--query", metavar="JMESPATH", default="@", help="Print only what this query selects."
)
@click.option("--baseline", metavar="PATH", help="An earlier run, to fill in `baseline`.")
def command(path: str, query: str, baseline: str | None) -> None:
    """Print the document that rules see."""
    try:
        compiled = compile_query(query, Names())
        with measured(find_one_run(path)) as document:
            if baseline:
                with measured(find_one_run(baseline)) as earlier:
                    document["baseline"] = comparison.compare(
                        comparison.summarise(earlier), document
                    )
            emit(to_json(plain(Scope(Facts(document), Names(), {}).select(compiled))))
    except Mistake as mistake:
        raise EnvlintError(str(mistake), Location("--query")) from None
