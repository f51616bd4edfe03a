import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bpfit.core.errors import InputError
from bpfit.core.formula import kinds
from bpfit.core.formula.calculus import evaluate
from bpfit.core.settings import Settings


def at_two(text):
    return float(evaluate(kinds.curve(text), x=2))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("x^3", 8), ("x**3", 8), ("x³", 8), ("x⁻¹", 0.5), ("-x^2", -4), ("2^-x", 0.25), ("2^x^3", 256),
        ("2x", 4), ("3x^2", 12), ("2(x+1)(x-1)", 6), ("x sin(x)", 2 * math.sin(2)), ("2e3x", 4000),
        ("2pi", math.tau), ("2πx", 2 * math.tau), ("2e^x", 2 * math.e**2), ("8/x/2", 2), ("1/2*x", 1), ("8-x-1", 5),
        ("LN(X)", math.log(2)), ("SIN(x)", math.sin(2)), ("lg(50x)", 2), ("|1-x|", 1), ("max(x, 3)", 3),
        ("y = x+1", 3), ("f(x) = .5x", 1), ("ｙ＝（ｘ＋１）×２", 6), ("【x−3】÷2", -0.5), ("\u3000x\xa0+ 1", 3),
    ],
)  # fmt: skip
def test_formulas_as_people_type_them(text, value):
    assert at_two(text) == pytest.approx(value, rel=1e-15)


@pytest.mark.parametrize(
    ("text", "position", "cause"),
    [
        ("sin(x", 5, "closing bracket"),
        ("x + * 2", 4, "does not belong"),
        ("y = sinn(x)", 4, "did you mean sin"),
        ("t^2", 0, "in x"),
        ("sin x", 4, "needs brackets"),
        ("max(x)", 0, "2 argument"),
        ("1/2x", 3, "two ways"),
        ("1,5*x", 1, "does not belong"),
        ("x +", 3, "missing"),
        ("__import__('os')", 0, "Unknown name"),
        ("x.real", 1, "does not belong"),
    ],
)
def test_a_mistake_is_pointed_at(text, position, cause):
    with pytest.raises(InputError, match=cause) as caught:
        kinds.curve(text)
    assert caught.value.position == position


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("9^9^9^9", "too large"),
        ("x + 1/0", "undefined"),
        ("x+" * 10**6, "longer"),
        ("(" * 150 + "x" + ")" * 150, "deep"),
    ],
    ids=lambda value: value[:10],
)
def test_monsters_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        kinds.curve(text)


def test_the_longest_chain_is_within_pythons_recursion_limit():
    assert at_two("+".join("x" * 200)) == 400


@pytest.mark.parametrize(
    ("setting", "text", "cause"),
    [
        ("activation", "ln(z)", "none at z = 0"),
        ("activation", "step(z)", "no slope"),
        ("activation", "x^2", "in z"),
        ("loss", "y_hat - y", "either side"),
        ("loss", "y_hat^2", "needs both"),
    ],
)
def test_functions_that_cannot_train_are_refused(setting, text, cause):
    with pytest.raises(InputError, match=cause):
        Settings.of(**{setting: text})


def test_one_activation_per_layer():
    settings = Settings.of(hidden="3, 4", activation="max(z, 0.1z), Leaky ReLU")
    assert settings.network(1, 1).activations == ("max(z, 0.1z)", "leaky_relu")
    assert settings.changed(hidden=5).activation == "max(z, 0.1z)"


ARITHMETIC = st.recursive(
    st.sampled_from(["x", "1.5", "3.0"]),
    lambda part: st.one_of(
        st.builds("{} {} {}".format, part, st.sampled_from("+-*/"), part),
        st.builds("({})**2".format, part),
        st.builds("-{}".format, part),
        st.builds("sin({})".format, part),
    ),
    max_leaves=10,
)


@given(ARITHMETIC)
def test_precedence_is_pythons(text):
    try:
        expected = eval(text, {"x": 2.0, "sin": math.sin})
    except ZeroDivisionError:
        return
    assert at_two(text) == pytest.approx(expected, rel=1e-12, abs=1e-12)


@given(st.text(alphabet="x2.e()+-*/^|,= sinπ²⁻İß٣", max_size=12) | st.text(max_size=12))
def test_any_text_gives_values_or_a_message(text):
    try:
        tree = kinds.curve(text)
    except InputError as error:
        assert str(error)
    else:
        assert evaluate(tree, x=np.arange(3)).shape == (3,)


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("e^-2x", ["e^(-2*x)", "e^(-2)*x"]),
        ("1 - e**-0.5x^2", ["e^(-0.5*x^2)", "e^(-0.5)*x^2"]),
        ("2^3(x - 1)", ["2^(3*(x - 1))", "2^(3)*(x - 1)"]),
        ("10^-pi x", ["10^(-pi*x)", "10^(-pi)*x"]),
        ("(1+x)^2x", ["(1+x)^(2*x)", "(1+x)^(2)*x"]),
    ],
)
def test_a_power_that_reads_two_ways_is_refused_with_both(text, readings):
    with pytest.raises(InputError, match="two ways") as caught:
        kinds.curve(text)
    assert all(reading in str(caught.value) for reading in readings)
    assert at_two(readings[0]) != at_two(readings[1]) or "(x - 1)" in text


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("x^2(1-x)", -4), ("x^2exp(-x)", 4 / math.e**2), ("e^-x sin(x)", math.sin(2) / math.e**2), ("x²x", 8),
        ("e^(-2)x", 2 / math.e**2), ("e^-2*x", 2 / math.e**2), ("2^x(x+1)", 12), ("x^2 x", 8),
    ],
)  # fmt: skip
def test_powers_that_read_one_way(text, value):
    assert at_two(text) == pytest.approx(value)
