"""Reads a table from its content, for tests."""

import tempfile
from pathlib import Path

import pytest

import bpfit
from bpfit.core.errors import AmbiguityError


def read(content, *columns, **hints):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "table")).write_bytes(content.encode() if isinstance(content, str) else content)
        return bpfit.read_data(path, *columns, **hints)


def points(content, *columns, **hints):
    data = read(content, *columns, **hints)
    return data.x.tolist(), data.y.tolist()


def names(content, *columns, **hints):
    data = read(content, *columns, **hints)
    return [*data.x_names, *data.y_names]


def question(content, **hints):
    with pytest.raises(AmbiguityError) as caught:
        read(content, **hints)
    return caught.value
