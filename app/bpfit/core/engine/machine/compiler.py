"""Turns an activation or a loss, built in or typed, into machine code for the kernels to call.

That takes milliseconds, and leaves the kernels themselves the same for every network.
"""

import math
import threading
from functools import lru_cache
from typing import Any

from llvmlite import binding, ir
from numba.core.registry import cpu_target

from bpfit.core.arrays import LANES
from bpfit.core.engine.machine.elementary import VECTORISED
from bpfit.core.engine.machine.lanes import DOUBLE, INT32, INT64, Lanes, Operand, loop
from bpfit.core.formula import kinds
from bpfit.core.formula.calculus import Evaluator
from bpfit.core.formula.functions import FUNCTIONS
from bpfit.core.formula.tree import Tree

_NUMBERS = DOUBLE.as_pointer()
ACTIVATION_TYPE = ir.FunctionType(ir.VoidType(), [_NUMBERS, _NUMBERS, _NUMBERS, INT64, INT64, INT64])
"""(sums, outputs, slopes, rows, stride, width)"""
LOSS_TYPE = ir.FunctionType(DOUBLE, [DOUBLE, _NUMBERS, _NUMBERS])
"""(y, where y_hat is, where the slope goes) → loss"""
UNROLLED_TYPE = ir.FunctionType(DOUBLE, [*[_NUMBERS] * 3, INT32.as_pointer(), INT64, INT64, DOUBLE, DOUBLE])
"""(weights, x, y, order, start, stop, rate, sum of losses) → new sum of losses"""

_compiling = threading.Lock()


class Compiled:
    """A function in memory. Its `address` is valid for as long as this object lives."""

    def __init__(self, function: Any) -> None:
        with _compiling:
            # For the processor that numba compiles the kernels for, which NUMBA_CPU_NAME can change.
            function.module.triple, cpu, features = cpu_target.target_context.codegen().magic_tuple()
            target = binding.Target.from_triple(function.module.triple)
            machine = target.create_target_machine(cpu=cpu, features=features, jit=True)
            module = binding.parse_assembly(str(function.module))
            passes = binding.create_new_module_pass_manager()
            passes.add_sroa_pass()  # local variables become registers
            passes.run(module, binding.create_pass_builder(machine, binding.create_pipeline_tuning_options()))
            self._engine = binding.create_mcjit_compiler(module, machine)
            self._engine.finalize_object()
            self.address: int = self._engine.get_function_address(function.name)


def start_function(kind: Any) -> Any:
    return ir.IRBuilder(ir.Function(ir.Module(), kind, "compiled").append_basic_block())


def _value_and_slope(text: str, tree: Tree, by: str, **variables: Lanes) -> tuple[Lanes, Lanes]:
    like = variables[by].like

    def basic(name: str, first: Lanes | float, *others: Lanes | float) -> Lanes:
        if name in VECTORISED:
            return VECTORISED[name](like(first), *others)
        return like(first).library(FUNCTIONS[name].c, *others)

    value, slope = map(like, Evaluator(basic).value_and_slope(tree, variables, by))
    if kinds.may_have_cusps(text):
        slope = slope.instruction("fabs").choose("<", math.inf, slope, 0)
    return value, slope


def activation_lanes(text: str, z: Lanes, neurons: Operand) -> tuple[Lanes, Lanes]:
    """f(z) and f′(z) in the first lanes. Then comes the −1 that the next layer's thresholds weigh, then zeros."""
    value, slope = _value_and_slope(text, kinds.activation(text), "z", z=z)
    lane = z.constants(range(LANES))
    return lane.choose("<", neurons, value, lane.choose("==", neurons, -1, 0)), lane.choose("<", neurons, slope, 0)


def loss_lanes(text: str, y: Lanes, y_hat: Lanes) -> tuple[Lanes, Lanes]:
    return _value_and_slope(text, kinds.loss(text), "y_hat", y=y, y_hat=y_hat)


@lru_cache(maxsize=64)
def compile_activation(text: str) -> Compiled:
    builder = start_function(ACTIVATION_TYPE)
    sums, outputs, slopes, rows, stride, width = builder.function.args
    with loop(builder, INT64(0), rows) as row, loop(builder, INT64(0), width, LANES) as column:
        at = [builder.add(builder.mul(row, stride), column)]
        neurons = Lanes.spread(builder, builder.sitofp(builder.sub(width, column), DOUBLE), LANES)
        value, slope = activation_lanes(text, Lanes.load(builder, builder.gep(sums, at), LANES), neurons)
        value.store(builder.gep(outputs, at))
        slope.store(builder.gep(slopes, at))
    builder.ret_void()
    return Compiled(builder.function)


@lru_cache(maxsize=64)
def compile_loss(text: str) -> Compiled:
    builder = start_function(LOSS_TYPE)
    y, output, delta = builder.function.args
    value, slope = loss_lanes(text, Lanes.spread(builder, y, 1), Lanes.load(builder, output, 1))
    slope.store(delta)
    builder.ret(builder.extract_element(value.value, INT32(0)))
    return Compiled(builder.function)
