"""The operations that kernels are written in.

A matrix is a tuple (pointer, step to the next row, step to the next column). A product's `shape` is
(rows, depth, columns), where depth is the length of each sum and at least 1.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from bpfit.core.arrays import LANES
from bpfit.core.engine.machine.compiler import ACTIVATION_TYPE, LOSS_TYPE, UNROLLED_TYPE
from bpfit.core.engine.machine.lanes import INT32, INT64, Lanes
from bpfit.core.engine.machine.products import Grid, emit_dots, emit_outer_rows, emit_product

_MATRIX = types.Tuple([types.CPointer(types.float64), types.int64, types.int64])
_SHAPE = types.UniTuple(types.int64, 3)
_ARRAY, _TABLE = types.float64[::1], types.float64[:, ::1]


def _operation(signature: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make `emit(builder, *arguments)` callable from a kernel as `emit(*arguments)`."""

    def unpack(context: Any, builder: Any, kind: Any, value: Any) -> Any:
        if kind == _MATRIX:
            return Grid(builder, value)
        if kind == _SHAPE:
            return cgutils.unpack_tuple(builder, value, 3)
        return context.make_array(kind)(context, builder, value) if isinstance(kind, types.Array) else value

    def register(emit: Callable[..., Any]) -> Any:
        packed = types.StarArgTuple.from_types(signature.args)

        def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            pairs = zip(signature.args, cgutils.unpack_tuple(builder, values[0]), strict=True)
            result = emit(builder, *(unpack(context, builder, *pair) for pair in pairs))
            if signature.return_type == _MATRIX:
                return context.make_tuple(builder, _MATRIX, result)
            return context.get_dummy_value() if result is None else result

        def typed(_context: Any, *arguments: Any) -> Any:
            return signature.return_type(packed), generate

        typed.__name__ = emit.__name__
        return intrinsic(typed)

    return register


@_operation(_MATRIX(_ARRAY, types.int64, types.int64))
def matrix(builder: Any, numbers: Any, start: Any, stride: Any) -> Any:
    """The matrix that begins at numbers[start], with rows `stride` apart."""
    return builder.gep(numbers.data, [start]), stride, INT64(1)


@_operation(_MATRIX(_MATRIX))
def transposed(builder: Any, a: Grid) -> Any:
    return a.start, a.right, a.down


@_operation(types.void(_MATRIX, _MATRIX, _MATRIX, _SHAPE))
def product(builder: Any, out: Grid, a: Grid, b: Grid, shape: tuple[Any, Any, Any]) -> None:
    """out = A·B"""
    emit_product(a, b, *shape, lambda i, j, total: total.store(out.at(i, j)))


@_operation(types.void(_MATRIX, types.float64, _MATRIX, _MATRIX, _SHAPE))
def add_product(builder: Any, out: Grid, scale: Any, a: Grid, b: Grid, shape: tuple[Any, Any, Any]) -> None:
    """out += scale·A·B"""
    factor = Lanes.spread(builder, scale, LANES)
    emit_product(a, b, *shape, lambda i, j, total: total.times_plus(factor, out.vector(i, j)).store(out.at(i, j)))


@_operation(types.void(_MATRIX, _MATRIX, _MATRIX, _MATRIX, _SHAPE))
def scaled_product(builder: Any, out: Grid, scale: Grid, a: Grid, b: Grid, shape: tuple[Any, Any, Any]) -> None:
    """out = scale ⊙ A·B"""
    emit_product(a, b, *shape, lambda i, j, total: (total * scale.vector(i, j)).store(out.at(i, j)))


@_operation(types.void(_MATRIX, _MATRIX, _MATRIX, _SHAPE))
def dots(builder: Any, out: Grid, a: Grid, b: Grid, shape: tuple[Any, Any, Any]) -> None:
    """out = A·Bᵀ, for few columns"""
    emit_dots(a, b, *shape, lambda i, j, total: total.store(out.at(i, j)), at_once=1)


@_operation(types.void(_MATRIX, _MATRIX, _MATRIX, _MATRIX, _SHAPE))
def scaled_dots(builder: Any, out: Grid, scale: Grid, a: Grid, b: Grid, shape: tuple[Any, Any, Any]) -> None:
    """out = scale ⊙ A·Bᵀ, where B has a multiple of LANES rows"""
    emit_dots(a, b, *shape, lambda i, j, total: (total * scale.vector(i, j)).store(out.at(i, j)), at_once=LANES)


@_operation(types.void(_MATRIX, _MATRIX, _MATRIX, _SHAPE))
def outer_rows(builder: Any, out: Grid, a: Grid, b: Grid, shape: tuple[Any, Any, Any]) -> None:
    """out[r] = the outer product of A[r] and B[r], flattened. `shape` is (rows, A's width, B's width)."""
    emit_outer_rows(out, a, b, *shape)


@_operation(types.void(types.int64, _MATRIX, _MATRIX, _MATRIX, types.int64, types.int64))
def activate(builder: Any, function: Any, sums: Grid, outputs: Grid, slopes: Grid, rows: Any, width: Any) -> None:
    """outputs = f(sums) and slopes = f′(sums), for the compiled activation f."""
    arguments = [sums.start, outputs.start, slopes.start, rows, sums.down, width]
    builder.call(builder.inttoptr(function, ACTIVATION_TYPE.as_pointer()), arguments)


@_operation(types.float64(types.int64, types.float64, _MATRIX, _MATRIX, types.int64, types.int64))
def compare(builder: Any, function: Any, y: Any, outputs: Grid, deltas: Grid, row: Any, column: Any) -> Any:
    """Return the compiled loss of one output against y, and put its derivative in `deltas`."""
    arguments = [y, outputs.at(row, column), deltas.at(row, column)]
    return builder.call(builder.inttoptr(function, LOSS_TYPE.as_pointer()), arguments)


@_operation(
    types.float64(types.int64, _ARRAY, _TABLE, _TABLE, types.uint32[::1], *[types.int64] * 2, *[types.float64] * 2)
)
def learn_unrolled(builder: Any, function: Any, *arguments: Any) -> Any:
    """Call a function from unrolled.py."""
    values = [array.data for array in arguments[:4]] + list(arguments[4:])
    return builder.call(builder.inttoptr(function, UNROLLED_TYPE.as_pointer()), values)


@_operation(types.void(_TABLE, types.int64))
def prefetch(builder: Any, table: Any, row: Any) -> None:
    """Start to fetch a row from memory, for later."""
    pointer = builder.gep(table.data, [builder.mul(row, builder.extract_value(table.shape, 1))])
    kind = ir.FunctionType(ir.VoidType(), [pointer.type, INT32, INT32, INT32])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [pointer, INT32(0), INT32(3), INT32(1)])
