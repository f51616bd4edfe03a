"""Plain BP for one small network, compiled as a whole from the kernels' own source."""

from functools import lru_cache
from types import SimpleNamespace
from typing import Any

from numba.core import cgutils

from bpfit.core.arrays import LANES, padded
from bpfit.core.engine.descent_kernels import learn_sample
from bpfit.core.engine.machine.compiler import UNROLLED_TYPE, Compiled, start_function
from bpfit.core.engine.machine.lanes import INT32, INT64, Lanes, loop
from bpfit.core.engine.machine.registers import Registers, on_registers
from bpfit.core.engine.workspace import Workspace
from bpfit.core.network import IDENTITY, Network


def pays(network: Network, updates: int) -> bool:
    """Whether the network nearly fits in registers, and the run is more than a moment's work."""
    inputs, *hidden, outputs = network.widths
    small = 0 < sum(map(padded, hidden)) <= 6 * LANES and network.size <= 350 and inputs + outputs <= 4
    return small and network.output_activation == IDENTITY and updates >= 50_000


class _Table:
    def __init__(self, builder: Any, pointer: Any, columns: int) -> None:
        self._builder, self._pointer, self._columns = builder, pointer, columns

    def __getitem__(self, place: tuple[Any, int]) -> Lanes:
        builder = self._builder
        at = builder.add(builder.mul(place[0], INT64(self._columns)), INT64(place[1]))
        return Lanes.load(builder, builder.gep(self._pointer, [at]), 1)


@lru_cache(maxsize=16)  # each holds over a megabyte
def compile_unrolled(network: Network, loss: str) -> Compiled:
    space = Workspace(network, block=1)
    layers = [SimpleNamespace(**dict(zip(layer.dtype.names, layer.item(), strict=True))) for layer in space.layers]
    for layer, activation in zip(layers[1:], network.activations, strict=False):
        layer.activation = activation
    builder = start_function(UNROLLED_TYPE)
    stored, x, y, order, start, stop, rate, total = builder.function.args
    rate, total = Lanes.spread(builder, rate, LANES), Lanes.spread(builder, total, 1)
    places = {at: builder.gep(stored, [INT64(at)]) for at in sorted(set((space.places // LANES * LANES).tolist()))}
    held = {at: cgutils.alloca_once_value(builder, Lanes.load(builder, p, LANES).value) for at, p in places.items()}
    held_total = cgutils.alloca_once_value(builder, total.value)
    with loop(builder, start, stop) as position:
        weights, work = Registers(space.weights, rate), Registers(space.work, rate)
        weights.vectors = {at: rate.wrap(builder.load(slot)) for at, slot in held.items()}
        sample = builder.zext(builder.load(builder.gep(order, [position])), INT64)
        tables = _Table(builder, x, network.widths[0]), _Table(builder, y, network.widths[-1])
        sample_loss = on_registers(learn_sample)(layers, weights, work, *tables, sample, loss, rate)
        builder.store((sample_loss + total.wrap(builder.load(held_total))).value, held_total)
        for at, slot in held.items():
            builder.store(weights.vectors[at].value, slot)
    for at, slot in held.items():
        rate.wrap(builder.load(slot)).store(places[at])
    builder.ret(builder.extract_element(builder.load(held_total), INT32(0)))
    return Compiled(builder.function)
