"""The kernels' operations again, on a memory that is only imagined.

Run as plain Python on these, kernel code emits one straight line of instructions for one network, and
its numbers stay in registers. A small network spends most of its time waiting for memory otherwise.
"""

from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any, NamedTuple

from bpfit.core.arrays import LANES, Floats
from bpfit.core.engine.machine.compiler import activation_lanes, loss_lanes
from bpfit.core.engine.machine.lanes import Lanes
from bpfit.core.engine.machine.products import add_across


class Registers:
    """An array whose contents are instructions' results. What is never written keeps its `initial` value."""

    def __init__(self, initial: Floats, like: Lanes) -> None:
        self._initial, self._like = initial, like
        self.vectors: dict[int, Lanes] = {}
        self._numbers: dict[int, Lanes] = {}

    def __setitem__(self, at: int, value: Lanes) -> None:
        (self.vectors if value.count == LANES else self._numbers)[at] = value

    def vector(self, at: int) -> Lanes:
        return self.vectors.get(at) or self._like.constants(self._initial[at : at + LANES])

    def number(self, at: int, count: int = LANES) -> Lanes:
        """In each of `count` lanes."""
        if at in self._numbers:
            return self._numbers[at].shuffle([0] * count)
        if self._initial[at]:
            return self._like.constants([self._initial[at]] * count)
        return self.vector(at - at % LANES).shuffle([at % LANES] * count)


class _Matrix(NamedTuple):
    registers: Registers
    start: int
    down: int
    right: int = 1

    def at(self, row: int, column: int) -> int:
        return self.start + row * self.down + column * self.right

    def vector(self, row: int, column: int) -> Lanes:
        return self.registers.vector(self.at(row, column))

    def number(self, row: int, column: int, count: int = LANES) -> Lanes:
        return self.registers.number(self.at(row, column), count)

    def set(self, row: int, column: int, value: Lanes) -> None:
        self.registers[self.at(row, column)] = value


_Shape = tuple[int, int, int]


def _sum(factors: list[tuple[Lanes, Lanes]]) -> Lanes:
    """Σ a·b as a tree, which finishes sooner than a chain."""
    if len(factors) > 3:
        return _sum(factors[::2]) + _sum(factors[1::2])
    (a, b), *rest = factors
    return a.times_plus(b, _sum(rest)) if rest else a * b


def _products(a: _Matrix, b: _Matrix, shape: _Shape) -> Iterator[tuple[int, int, list[tuple[Lanes, Lanes]]]]:
    rows, depth, columns = shape
    for i in range(rows):
        for j in range(0, columns, LANES):
            yield i, j, [(a.number(i, k), b.vector(k, j)) for k in range(depth)]


def _dot(a: _Matrix, b: _Matrix, j: int, depth: int) -> Lanes:
    return _sum([(a.vector(0, k), b.vector(j, k)) for k in range(0, depth, LANES)])


class _Operations:
    """As in operations.py, for one row. Activations and losses are given as text."""

    matrix = _Matrix

    @staticmethod
    def transposed(a: _Matrix) -> _Matrix:
        return a._replace(down=a.right, right=a.down)

    @staticmethod
    def product(out: _Matrix, a: _Matrix, b: _Matrix, shape: _Shape) -> None:
        for i, j, factors in _products(a, b, shape):
            out.set(i, j, _sum(factors))

    # In the next two, δ is known last, so it is the last to be multiplied in.

    @staticmethod
    def add_product(out: _Matrix, scale: Lanes, a: _Matrix, b: _Matrix, shape: _Shape) -> None:
        for i, j, [(number, vector)] in _products(a, b, shape):
            out.set(i, j, (scale * number).times_plus(vector, out.vector(i, j)))

    @staticmethod
    def scaled_product(out: _Matrix, scale: _Matrix, a: _Matrix, b: _Matrix, shape: _Shape) -> None:
        for i, j, factors in _products(a, b, shape):
            out.set(i, j, _sum([(number, vector * scale.vector(i, j)) for number, vector in factors]))

    @staticmethod
    def dots(out: _Matrix, a: _Matrix, b: _Matrix, shape: _Shape) -> None:
        for j in range(shape[2]):
            out.set(0, j, add_across([_dot(a, b, j, shape[1])]))

    @staticmethod
    def scaled_dots(out: _Matrix, scale: _Matrix, a: _Matrix, b: _Matrix, shape: _Shape) -> None:
        _rows, depth, columns = shape
        for first in range(0, columns, LANES):
            dots = [_dot(a, b, j, depth) for j in range(first, min(first + LANES, columns))]
            out.set(0, first, add_across(dots + dots[:1] * (LANES - len(dots))) * scale.vector(0, first))

    @staticmethod
    def activate(function: str, sums: _Matrix, outputs: _Matrix, slopes: _Matrix, rows: int, width: int) -> None:
        for j in range(0, width, LANES):
            value, slope = activation_lanes(function, sums.vector(0, j), width - j)
            outputs.set(0, j, value)
            slopes.set(0, j, slope)

    @staticmethod
    def compare(function: str, y: Lanes, outputs: _Matrix, deltas: _Matrix, row: int, column: int) -> Lanes:
        value, slope = loss_lanes(function, y, outputs.number(row, column, 1))
        deltas.set(row, column, slope)
        return value


def on_registers(kernel: Any) -> Callable[..., Any]:
    """A kernel's Python source, with it and its callees using the operations above."""
    source = kernel.py_func
    names = dict(source.__globals__)
    for name in source.__code__.co_names:
        if hasattr(_Operations, name):
            names[name] = getattr(_Operations, name)
        elif hasattr(names.get(name), "py_func"):
            names[name] = on_registers(names[name])
    return FunctionType(source.__code__, names)
