"""Turns an activation or a loss, built in or typed, into machine code for the kernels to call.

That takes milliseconds, and leaves the kernels themselves the same for every network.
"""

import math
import threading
from functools import lru_cache
from typing import Any

from llvmlite import binding, ir

from bpfit.core.arrays import LANES
from bpfit.core.formula import kinds
from bpfit.core.formula.calculus import Evaluator
from bpfit.core.formula.functions import FUNCTIONS
from bpfit.core.formula.tree import Tree
from bpfit.core.machine.elementary import VECTORISED
from bpfit.core.machine.lanes import DOUBLE, INT32, INT64, Lanes, loop

_NUMBERS = DOUBLE.as_pointer()
ACTIVATION_TYPE = ir.FunctionType(ir.VoidType(), [_NUMBERS, _NUMBERS, _NUMBERS, INT64, INT64, INT64])
"""(sums, outputs, slopes, rows, stride, width)"""
LOSS_TYPE = ir.FunctionType(DOUBLE, [DOUBLE, _NUMBERS, _NUMBERS])
"""(y, where y_hat is, where the slope goes) → loss"""

_compiling = threading.Lock()


class Compiled:
    """A function in memory. Its `address` is valid for as long as this object lives."""

    def __init__(self, function: Any) -> None:
        with _compiling:
            binding.initialize_native_target()
            binding.initialize_native_asmprinter()
            machine = binding.Target.from_triple(binding.get_process_triple()).create_target_machine(
                cpu=binding.get_host_cpu_name(), features=binding.get_host_cpu_features().flatten(), jit=True
            )
            self._engine = binding.create_mcjit_compiler(binding.parse_assembly(str(function.module)), machine)
            self._engine.finalize_object()
            self.address: int = self._engine.get_function_address(function.name)


def _start(kind: Any) -> Any:
    return ir.IRBuilder(ir.Function(ir.Module(), kind, "formula").append_basic_block())


def _value_and_slope(tree: Tree, by: str, **variables: Lanes) -> tuple[Lanes, Lanes]:
    like = variables[by].like

    def basic(name: str, first: Lanes | float, *others: Lanes | float) -> Lanes:
        if name in VECTORISED:
            return VECTORISED[name](like(first), *others)
        return like(first).library(FUNCTIONS[name].c, *others)

    value, slope = map(like, Evaluator(basic).value_and_slope(tree, variables, by))
    # At a cusp, as in sqrt(abs(z)), the chain rule gives 0·∞. A slope of 0 lets training go on.
    return value, slope.instruction("fabs").choose("<", math.inf, slope, 0)


@lru_cache(maxsize=64)
def compile_activation(text: str) -> Compiled:
    builder = _start(ACTIVATION_TYPE)
    sums, outputs, slopes, rows, stride, width = builder.function.args
    with loop(builder, INT64(0), rows) as row, loop(builder, INT64(0), width, LANES) as column:
        at = [builder.add(builder.mul(row, stride), column)]
        z = Lanes.load(builder, builder.gep(sums, at), LANES)
        value, slope = _value_and_slope(kinds.activation(text), "z", z=z)
        # Past the last neuron comes the constant −1 that the next layer's thresholds weigh, then zeros.
        lane = z.wrap(z.value.type([float(index) for index in range(LANES)]))
        left = Lanes.spread(builder, builder.sitofp(builder.sub(width, column), DOUBLE), LANES)
        lane.choose("<", left, value, lane.choose("==", left, -1, 0)).store(builder.gep(outputs, at))
        lane.choose("<", left, slope, 0).store(builder.gep(slopes, at))
    builder.ret_void()
    return Compiled(builder.function)


@lru_cache(maxsize=64)
def compile_loss(text: str) -> Compiled:
    builder = _start(LOSS_TYPE)
    y, output, delta = builder.function.args
    value, slope = _value_and_slope(
        kinds.loss(text), "y_hat", y=Lanes.spread(builder, y, 1), y_hat=Lanes.load(builder, output, 1)
    )
    slope.store(delta)
    builder.ret(builder.extract_element(value.value, INT32(0)))
    return Compiled(builder.function)
