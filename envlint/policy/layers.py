"""Read policy files, and flatten what they extend into one ordered list."""

from collections.abc import Iterator
from pathlib import Path

from envlint.errors import EnvlintError, Location
from envlint.language.strict_yaml import parse_yaml, read_yaml
from envlint.language.validation import validated
from envlint.language.yaml_values import Map
from envlint.policy.globs import Globs, read_globs
from envlint.policy.sources import Source, locate
from envlint.precompiled import precompiled
from envlint.record import Record

MAX_DEPTH = 50


class Layer(Record):
    source: Source
    content: Map
    root: Path  # what its globs are relative to
    # The layers that may loosen what this one locks, by position: itself, what it extends and,
    # for the repository's own policy, the enforced ones.
    trusts: frozenset[int]
    enforced_with: range = range(0)  # the layers of the enforced policy that it is a part of


def flatten(enforced: list[tuple[str, Path]], own: tuple[str, Path]) -> list[Layer]:
    """Each policy in turn, with the root of its globs: depth first, and each of its files once."""
    layers: list[Layer] = []
    for name, root in enforced:
        start = len(layers)
        _add(locate(name), root, layers, start, ())
        whole = range(start, len(layers))
        layers[start:] = [each._replace(enforced_with=whole) for each in layers[start:]]
    start = len(layers)
    _add(locate(own[0]), own[1], layers, start, ())
    layers[start:] = [
        each._replace(trusts=each.trusts.union(range(start))) for each in layers[start:]
    ]
    return layers


def sections(layer: Layer) -> Iterator[tuple[Globs | None, Map]]:
    """What holds `rules` and `measure`: the top of the file, and then each override."""
    yield None, layer.content
    for override in layer.content.get("overrides", ()):
        for keys in (("files", "repository"), ("rules", "measure")):
            if not override.keys() & keys:
                raise EnvlintError("missing key '{}' or '{}'".format(*keys), override.where)
        yield read_globs(override, layer.root), override


def read_file(source: Source, schema: str) -> Map:
    if not source.is_bundled:
        return validated(read_yaml(source.path, source.name), schema, source.name)
    # envlint's own tests validate these files, and a rule's tests are half of its text.
    text = source.path.read_text(encoding="utf-8")
    content: Map = parse_yaml(text.partition("\ntests:\n")[0], source.name)
    return content


@precompiled
def preset(name: str) -> Map:
    return read_file(locate(f"envlint:{name}"), "policy")


def _add(
    source: Source, root: Path, layers: list[Layer], start: int, chain: tuple[Path, ...]
) -> frozenset[int]:
    """Append a file after what it extends, and give back the layers that it trusts."""
    path = source.path.resolve()
    if known := next((each for each in layers[start:] if each.source.path.resolve() == path), None):
        return known.trusts
    if path in chain:
        raise EnvlintError(f"{source.name} extends itself")
    if len(chain) > MAX_DEPTH:
        raise EnvlintError(f"`extends` goes deeper than the limit of {MAX_DEPTH} files")
    content = preset(source.inside) if source.is_bundled else read_file(source, "policy")
    trusts: frozenset[int] = frozenset()
    for index, name in enumerate(content.get("extends", ())):
        try:
            trusts |= _add(locate(name.strip(), source), root, layers, start, (*chain, path))
        except EnvlintError as error:
            raise _named_at(error, content["extends"].at(index)) from None
    layers.append(Layer(source, content, root, trusts | {len(layers)}))
    return layers[-1].trusts


def _named_at(error: EnvlintError, where: Location) -> EnvlintError:
    """A fault with no line of its own belongs to the line that named the file."""
    return error if error.where and error.where.line else EnvlintError(str(error), where)
