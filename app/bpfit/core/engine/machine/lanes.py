"""A vector of doubles in LLVM's language, with Python's operators.

Explicit vectors keep the order of every sum fixed, so results never depend on how work is cut up.
LLVM maps them onto whatever the processor has: AVX-512, AVX2, SSE or NEON.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

from llvmlite import ir

DOUBLE, INT32, INT64 = ir.DoubleType(), ir.IntType(32), ir.IntType(64)

Operand: TypeAlias = "Lanes | float"


class Lanes:
    """Each operation emits the instruction that performs it on all lanes at once."""

    def __init__(self, builder: Any, value: Any) -> None:
        self.builder, self.value = builder, value
        self.count: int = value.type.count

    @classmethod
    def load(cls, builder: Any, pointer: Any, count: int) -> "Lanes":
        vectors = builder.bitcast(pointer, ir.VectorType(DOUBLE, count).as_pointer())
        return cls(builder, builder.load(vectors, align=8))

    @classmethod
    def spread(cls, builder: Any, scalar: Any, count: int) -> "Lanes":
        """The same number in every lane."""
        one = builder.insert_element(ir.VectorType(scalar.type, 1)(None), scalar, INT32(0))
        return cls(builder, one).shuffle([0] * count)

    def store(self, pointer: Any) -> None:
        self.builder.store(self.value, self.builder.bitcast(pointer, self.value.type.as_pointer()), align=8)

    def like(self, other: Operand) -> "Lanes":
        """`other` as a vector of this size."""
        return other if isinstance(other, Lanes) else self.constants([other] * self.count)

    def constants(self, numbers: Iterable[float]) -> "Lanes":
        lanes = list(map(float, numbers))
        return self.wrap(ir.VectorType(DOUBLE, len(lanes))(lanes))

    def wrap(self, value: Any) -> "Lanes":
        return Lanes(self.builder, value)

    def shuffle(self, lanes: Sequence[int], other: "Lanes | None" = None) -> "Lanes":
        order = ir.VectorType(INT32, len(lanes))(list(lanes))
        return self.wrap(self.builder.shuffle_vector(self.value, (other or self).value, order))

    def __add__(self, other: Operand) -> "Lanes":
        return self.wrap(self.builder.fadd(self.value, self.like(other).value))

    __radd__ = __add__

    def __sub__(self, other: Operand) -> "Lanes":
        return self.wrap(self.builder.fsub(self.value, self.like(other).value))

    def __mul__(self, other: Operand) -> "Lanes":
        return self.wrap(self.builder.fmul(self.value, self.like(other).value))

    def __truediv__(self, other: Operand) -> "Lanes":
        return self.wrap(self.builder.fdiv(self.value, self.like(other).value))

    def __neg__(self) -> "Lanes":
        return self.wrap(self.builder.fneg(self.value))

    def times_plus(self, factor: Operand, term: Operand) -> "Lanes":
        """self·factor + term, in one instruction where the processor has it."""
        return self.instruction("fmuladd", factor, term)

    def instruction(self, name: str, *others: Operand) -> "Lanes":
        values = [self.value, *(self.like(other).value for other in others)]
        return self.wrap(self._call(f"llvm.{name}.v{self.count}f64", values))

    def library(self, name: str, *others: Operand) -> "Lanes":
        """A function of the C library, lane by lane."""
        vectors = [self.value, *(self.like(other).value for other in others)]
        result = self.value
        for lane in map(INT32, range(self.count)):
            scalars = [self.builder.extract_element(vector, lane) for vector in vectors]
            result = self.builder.insert_element(result, self._call(name, scalars), lane)
        return self.wrap(result)

    def _call(self, name: str, values: list[Any]) -> Any:
        module, kind = self.builder.module, ir.FunctionType(values[0].type, [value.type for value in values])
        return self.builder.call(module.globals.get(name) or ir.Function(module, kind, name), values)

    def choose(self, comparison: str, other: Operand, then: Operand, otherwise: Operand) -> "Lanes":
        """`then` in the lanes where the comparison holds. With NaN, none does."""
        holds = self.builder.fcmp_ordered(comparison, self.value, self.like(other).value)
        return self.wrap(self.builder.select(holds, self.like(then).value, self.like(otherwise).value))

    def at_least(self, other: Operand) -> "Lanes":
        return self.choose("<", other, other, self)

    def at_most(self, other: Operand) -> "Lanes":
        return self.choose(">", other, other, self)

    def bits(self, *steps: "tuple[str, int | Lanes]") -> "Lanes":
        """Integer instructions, such as ("shl", 52), applied in turn to the numbers' bit patterns."""
        integers = ir.VectorType(INT64, self.count)
        value = self.builder.bitcast(self.value, integers)
        for name, operand in steps:
            if isinstance(operand, Lanes):
                value = getattr(self.builder, name)(value, self.builder.bitcast(operand.value, integers))
            else:
                value = getattr(self.builder, name)(value, integers([operand] * self.count))
        return self.wrap(self.builder.bitcast(value, self.value.type))


@contextmanager
def loop(builder: Any, start: Any, stop: Any, step: int = 1) -> Iterator[Any]:
    """Emit `for index in range(start, stop, step)`, which LLVM must leave as it is.

    The loops here are short or already unrolled: more unrolling costs both compile time and run time.
    """
    entry, body, end = builder.block, builder.append_basic_block("loop"), builder.append_basic_block("end")
    builder.cbranch(builder.icmp_signed("<", start, stop), body, end)
    builder.position_at_end(body)
    index = builder.phi(INT64)
    index.add_incoming(start, entry)
    yield index
    following = builder.add(index, INT64(step), flags=["nsw"])
    index.add_incoming(following, builder.block)
    branch = builder.cbranch(builder.icmp_signed("<", following, stop), body, end)
    module = builder.module
    hints = ir.MDValue(module, [], name=str(len(module.metadata)))
    hints.operands = (hints, module.add_metadata(["llvm.loop.disable_nonforced"]))  # it must list itself
    branch.set_metadata("llvm.loop", hints)
    builder.position_at_end(end)
