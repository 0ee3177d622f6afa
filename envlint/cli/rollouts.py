import json
from pathlib import Path
from typing import Any

import click

from envlint.cli.generating import generation_options, get_cache, read_request
from envlint.cli.output import emit
from envlint.errors import EnvlintError
from envlint.safe_text import to_json


@click.command("rollouts")
@generation_options
def command(cache: Path | None, **flags: Any) -> int:
    """Generate an environment's rollouts, without linting them.

    Prints the cache's summary as JSON, with its path in `cache_path`.
    """
    found = get_cache(read_request(**flags), cache)
    if not found:
        raise EnvlintError(
            "no model endpoint provided: give --endpoint, set OPENAI_BASE_URL, or use --dummy"
        )
    # A cache from rlenv-audit can hold NaN, which is not JSON.
    summary = json.loads(json.dumps(found.header), parse_constant=lambda _: None)
    emit(to_json(summary | {"cache_path": str(found.path)}))
    return 0
