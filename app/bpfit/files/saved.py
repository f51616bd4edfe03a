"""The .bpfit format, which docs/formats.md describes."""

import base64
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_core import to_json

from bpfit.core.arrays import Floats, Indices
from bpfit.core.data import MAX_ROWS, Data
from bpfit.core.errors import InputError
from bpfit.core.fit import Ending, Fit
from bpfit.core.formula.parser import with_products_spelt_out
from bpfit.core.recipe import Recipe
from bpfit.core.rows import Role, Split, read_share
from bpfit.core.scaling import Logs, Scale
from bpfit.core.settings import Settings
from bpfit.core.tolerance import Verdict
from bpfit.core.training.problem import check
from bpfit.files import disk
from bpfit.i18n import _

SUFFIX = ".bpfit"
VERSION = 4
MAX_BYTES = 1_000_000_000
_LONGEST_LIST = 10_000
_PIECE = 3 * 2**16


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


class _Packed(_Part):
    """Little-endian doubles. A million numbers load thirty times as fast this way as from digits."""

    base64: list[str]


_Numbers = Annotated[list[float] | _Packed, Field(union_mode="left_to_right")]
_RowNumbers = list[Annotated[int, Field(ge=0, lt=MAX_ROWS)]]


def _pack(array: Floats) -> list[float] | _Packed:
    if len(array) <= _LONGEST_LIST and np.isfinite(array).all():
        return list(array.tolist())
    raw = array.astype("<f8").tobytes()
    return _Packed(base64=[base64.b64encode(raw[at : at + _PIECE]).decode() for at in range(0, len(raw), _PIECE)])


def _unpack(numbers: list[float] | _Packed) -> Floats:
    if isinstance(numbers, list):
        return np.array(numbers, float)
    return np.frombuffer(b"".join(base64.b64decode(piece, validate=True) for piece in numbers.base64), "<f8")


class _Column(_Part):
    name: str
    centre: float
    spread: float = Field(ge=0)
    values: _Numbers


class _Axis(_Part):
    flat: bool
    """Whether the array has shape (n,), rather than (n, columns)."""
    columns: list[_Column] = Field(min_length=1)

    @classmethod
    def of(cls, values: Floats, names: tuple[str, ...], scale: Scale) -> "_Axis":
        parts = zip(names, scale.centre, scale.spread, values.reshape(len(values), -1).T, strict=True)
        columns = [_Column(name=n, centre=c, spread=s, values=_pack(v)) for n, c, s, v in parts]
        return cls(flat=values.ndim == 1, columns=columns)

    def array(self) -> Floats:
        table = np.column_stack([_unpack(column.values) for column in self.columns])
        return table[:, 0] if self.flat else table

    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    def scale(self, log: Logs) -> Scale:
        centre, spread = np.array([(column.centre, column.spread) for column in self.columns]).T
        return Scale(centre, spread, log)


class _Data(_Part):
    source: str
    formula: Recipe | None
    sigma: _Numbers | None = None
    """Of the rows before any test set from elsewhere."""
    left_out: _RowNumbers = []
    test_rows: int = Field(0, ge=0)
    test_source: str = ""
    test_share: float = 0.0
    test_share_rows: _RowNumbers = []
    held_out_rows: _RowNumbers = []
    x: _Axis
    y: _Axis

    def build(self) -> Data:
        x, y = self.x.array(), self.y.array()
        own = max(len(x) - self.test_rows, 0)
        names = {"x_names": self.x.names(), "y_names": self.y.names()}
        data = Data.of(x[:own], y[:own], **names, recipe=self.formula, source=self.source, notes=())
        data = data.with_sigma(None if self.sigma is None else _unpack(self.sigma))
        if len(x) != own or len(y) != own:
            data = data.with_test_set(x[own:], y[own:], self.test_source)
        return replace(data.leaving_out(self.left_out), test_share=read_share(self.test_share))


class _Layer(_Part):
    weights: list[list[float]]
    thresholds: list[float]


class _Heading(BaseModel):
    format: Literal["bpfit"]
    version: int = Field(ge=1)


class _File(_Heading, _Part):
    settings: Settings
    epoch: int = Field(ge=0)
    ending: Ending
    learning_rate: float | None
    outliers: _RowNumbers = []
    verdict: Verdict | None = None
    unseen_rmse: list[Annotated[float, Field(ge=0)]] = []
    layers: list[_Layer]
    training_loss: _Numbers
    held_out_loss: _Numbers | None
    test_loss: _Numbers | None = None
    data: _Data


def _with_loose_powers_spelt_out(variables: dict[str, tuple[str, ...]]) -> BeforeValidator:
    """Version 1 read e^-2x as e^-2*x. `variables` has those of each option that holds formulas."""

    def spell_out(value: Any, names: tuple[str, ...]) -> Any:
        if isinstance(value, list):
            return [spell_out(each, names) for each in value]
        with suppress(InputError):  # a function's name is no formula, and a real mistake is reported later
            return with_products_spelt_out(value, names) if isinstance(value, str) else value
        return value

    def migrate(options: Any) -> Any:
        if not isinstance(options, dict):
            return options
        return options | {name: spell_out(options[name], variables[name]) for name in variables if name in options}

    return BeforeValidator(migrate)


class _DataVersion1(_Data):
    formula: Annotated[Recipe | None, _with_loose_powers_spelt_out({"formula": ("x",), "start": (), "stop": ()})]


class _FileVersion1(_File):
    settings: Annotated[Settings, _with_loose_powers_spelt_out({"activation": ("z",), "loss": ("y", "y_hat")})]
    data: _DataVersion1


def encode(fit: Fit) -> bytes:
    data, (training, held, *tested) = fit.data, fit.losses.T
    split = data.split(fit.settings.holdout)
    file = _File(
        format="bpfit",
        version=VERSION,
        settings=fit.settings,
        epoch=fit.epoch,
        ending=fit.ending,
        learning_rate=fit.learning_rate,
        outliers=fit.outliers.tolist(),
        verdict=fit.verdict,
        unseen_rmse=list(fit.unseen_rmse) if np.isfinite(fit.unseen_rmse).all() else [],
        layers=[_Layer(weights=each.weights.tolist(), thresholds=each.thresholds.tolist()) for each in fit.layers],
        training_loss=_pack(training),
        held_out_loss=None if np.isnan(held).all() else _pack(held),
        test_loss=_pack(tested[0]) if tested else None,
        data=_Data(
            source=data.source,
            formula=data.recipe,
            sigma=None if data.sigma is None else _pack(data.sigma[: data.own_rows]),
            left_out=data.left_out.tolist(),
            test_rows=data.test_rows,
            test_source=data.test_source,
            test_share=data.test_share,
            test_share_rows=split.test.tolist(),
            held_out_rows=split.held_out.tolist(),
            x=_Axis.of(data.x, data.x_names, fit.x_scale),
            y=_Axis.of(data.y, data.y_names, fit.y_scale),
        ),
    )
    return to_json(file, indent=1)


def _row_numbers(numbers: list[int]) -> Indices:
    return np.unique(np.array(numbers, np.intp))


def _disagreement() -> InputError:
    return InputError(_("its parts do not agree with each other"))


def _with_its_split(data: Data, file: _File) -> Data:
    """Before version 4 the split was not stored, and took single rows."""
    if file.version < 4:
        return replace(data, saved_split=data.split(file.settings.holdout, whole_set_points=False))
    test, held_out = _row_numbers(file.data.test_share_rows), _row_numbers(file.data.held_out_rows)
    if np.union1d(test, held_out).max(initial=0) >= data.own_rows:
        raise _disagreement()
    return replace(data, saved_split=Split(test, file.settings.holdout, held_out))


def _build(file: _File) -> Fit:
    settings, x, y = file.settings, file.data.x, file.data.y
    data, outliers = _with_its_split(file.data.build(), file), _row_numbers(file.outliers)
    if outliers.max(initial=0) >= len(data) or len(file.unseen_rmse) not in (0, len(data.y_names)):
        raise _disagreement()
    network = check(data.also_leaving_out(outliers), settings.changed(outliers="keep"))
    matrices = [np.array([*layer.weights, layer.thresholds]) for layer in file.layers]
    if [matrix.shape for matrix in matrices] != [matrix.shape for matrix in network.matrices(np.empty(network.size))]:
        raise InputError(_("its weights do not suit a {network} network").format(network=network))
    training = _unpack(file.training_loss)
    held = np.full(len(training), np.nan) if file.held_out_loss is None else _unpack(file.held_out_loss)
    epochs_agree = file.epoch <= settings.epochs and len(training) == file.epoch + 1
    if not epochs_agree or not data.rows(settings.holdout).marked(outliers, Role.LEFT_OUT).count(Role.TRAINING):
        raise _disagreement()
    return Fit(
        settings=settings,
        data=data,
        x_scale=x.scale(settings.logged_inputs(data.x_names)),
        y_scale=y.scale(settings.log_y),
        weights=np.concatenate([matrix.ravel() for matrix in matrices]),
        epoch=file.epoch,
        ending=file.ending,
        losses=np.column_stack([training, held, *([] if file.test_loss is None else [_unpack(file.test_loss)])]),
        learning_rate=file.learning_rate,
        outliers=outliers,
        verdict=file.verdict,
        unseen_rmse=tuple(file.unseen_rmse),
    )


def _cause(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    first: Any = error.errors(include_input=False)[0]
    place = ".".join(map(str, first["loc"][:4]))[:80]
    return f"{place}: {first['msg']}" if place else str(first["msg"])


def decode(content: bytes, name: str) -> Fit:
    content = content.removeprefix(b"\xef\xbb\xbf")  # Notepad's mark
    try:
        if (version := _Heading.model_validate_json(content).version) <= VERSION:
            return _build((_FileVersion1 if version == 1 else _File).model_validate_json(content))
    except ValueError as error:
        problem = _("{name} is damaged, or is not a BPFit file ({cause})")
        raise InputError(problem.format(name=name, cause=_cause(error))) from None
    problem = _("{name} was saved by a newer BPFit (format {version}); update BPFit to open it")
    raise InputError(problem.format(name=name, version=version))


def save(fit: Fit, path: Path) -> None:
    disk.write_file(path, encode(fit))


def load(path: Path) -> Fit:
    return decode(disk.read_bytes(path, MAX_BYTES), path.name)
