"""A weighted least-squares fit with an intercept. numpy would cost more to import than a run."""

from collections.abc import Mapping, Sequence
from math import fsum, sqrt
from operator import mul

from envlint.records import Record

_NEGLIGIBLE = 1e-6  # of a column's own length: what rounding leaves of one that others explain


class Fit(Record):
    weights: dict[str, float]  # of the columns that add something to those before them
    repeats: dict[str, list[str]]  # each other column, with those that it is a combination of
    effects: dict[str, float]  # how far each weighted column moves the target, as a share of it
    error: float  # the standard deviation that is left, as a share of the target's


def fit(
    columns: Mapping[str, Sequence[float]], target: Sequence[float], counts: Sequence[int]
) -> Fit:
    """Each row stands for `count` observations. The target must vary. By Gram-Schmidt."""
    basis: list[list[float]] = []
    names: list[str] = []
    triangle: list[list[float]] = []  # each kept column, in terms of the basis
    lengths, repeats = {}, {}
    for name, column in columns.items():
        vector = _centred(column, counts)
        lengths[name] = _length(vector)
        coordinates, rest = _project(vector, basis)
        if (left := _length(rest)) > _NEGLIGIBLE * lengths[name]:
            basis.append([each / left for each in rest])
            names.append(name)
            triangle.append([*coordinates, left])
        else:
            parts = zip(names, _solve(triangle, coordinates), strict=True)
            repeats[name] = [
                n for n, w in parts if abs(w) * lengths[n] > _NEGLIGIBLE * lengths[name]
            ]
    wanted = _centred(target, counts)
    coordinates, rest = _project(wanted, basis)
    weights = dict(zip(names, _solve(triangle, coordinates), strict=True))
    scale = _length(wanted) or 1.0
    effects = {name: abs(weight) * lengths[name] / scale for name, weight in weights.items()}
    return Fit(weights, repeats, effects, _length(rest) / scale)


def _centred(column: Sequence[float], counts: Sequence[int]) -> list[float]:
    if min(column) == max(column):
        return [0.0] * len(column)
    centre = fsum(map(mul, column, counts)) / sum(counts)
    return [(each - centre) * sqrt(count) for each, count in zip(column, counts, strict=True)]


def _length(vector: Sequence[float]) -> float:
    return sqrt(sum(map(mul, vector, vector)))


def _project(vector: list[float], basis: list[list[float]]) -> tuple[list[float], list[float]]:
    """A vector's coordinates in an orthonormal basis, and what is left of it."""
    coordinates = []
    for axis in basis:
        coordinates.append(along := sum(map(mul, vector, axis)))
        vector = [each - along * step for each, step in zip(vector, axis, strict=True)]
    return coordinates, vector


def _solve(triangle: list[list[float]], coordinates: list[float]) -> list[float]:
    solution = [0.0] * len(triangle)
    for i in reversed(range(len(triangle))):
        later = sum(triangle[j][i] * solution[j] for j in range(i + 1, len(triangle)))
        solution[i] = (coordinates[i] - later) / triangle[i][i]
    return solution
