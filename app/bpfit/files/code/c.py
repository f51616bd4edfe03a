"""A fit as C99 that also compiles as C++: a header, a source file and a self-test."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from bpfit.core.arrays import Floats
from bpfit.core.fit import Fit
from bpfit.core.formula import kinds
from bpfit.core.formula.functions import FUNCTIONS
from bpfit.core.formula.tree import walk
from bpfit.files.code import about, float_error, names
from bpfit.files.code.expressions import Writer
from bpfit.i18n import _


@dataclass(frozen=True)
class Code:
    files: dict[str, str]
    precision: str
    note: str
    """Why it uses double although float was asked for."""


def _comment(lines: Iterable[str]) -> str:
    # A space keeps users' text from closing the comment, opening another, or making a trigraph.
    safe = (re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)", " ", line) for line in lines)
    return "/*\n" + "".join(f" * {line}".rstrip() + "\n" for line in safe) + " */\n"


class _Program:
    def __init__(self, fit: Fit, name: str, real: str) -> None:
        self.fit, self.name, self.real = fit, name, real
        self.suffix = "f" if real == "float" else ""
        self.inputs, *_hidden, self.outputs = fit.network.widths

    def number(self, value: float) -> str:
        return str(np.float32(value)) + "f" if self.suffix else repr(float(value))

    def call(self, function: str, arguments: Sequence[str]) -> str:
        if function == "step":
            return f"({self.real})(({arguments[0]}) > {self.number(0)})"
        return f"{FUNCTIONS[function].c}{self.suffix}({', '.join(arguments)})"

    def array(self, label: str, values: Floats, real: str = "") -> str:
        number = (lambda value: repr(float(value))) if real else self.number

        def listed(row: Floats, indent: str) -> str:
            return textwrap.fill(
                "{" + ", ".join(map(number, row)) + "}", 100, subsequent_indent=indent, break_on_hyphens=False
            )

        rows = (
            listed(values, "    ")
            if values.ndim == 1
            else "{\n" + "".join(f"    {listed(row, '     ')},\n" for row in values) + "}"
        )
        return f"static const {real or self.real} {label}{''.join(f'[{size}]' for size in values.shape)} = {rows};\n"

    @property
    def signature(self) -> str:
        if self.fit.data.is_curve:
            return f"{self.real} {self.name}({self.real} x)"
        return f"void {self.name}(const {self.real} x[{self.inputs}], {self.real} y[{self.outputs}])"

    def header(self, precision_note: str) -> str:
        size, guard = 4 if self.suffix else 8, f"BPFIT_{self.name.upper()}_H"
        constants = size * (self.fit.network.size + 2 * (self.inputs + self.outputs))
        stack = size * sum(self.fit.network.widths)
        sizes = f"Size: {constants} bytes of constants, and {stack} bytes of arrays on the stack."
        return (
            f"{_comment([*about.description(self.fit), precision_note, sizes])}#ifndef {guard}\n#define {guard}\n\n"
            f'#ifdef __cplusplus\nextern "C" {{\n#endif\n\n{self.signature};\n\n'
            f"#ifdef __cplusplus\n}}\n#endif\n\n#endif\n"
        )

    def source(self) -> str:
        fit, name, real, widths = self.fit, self.name, self.real, self.fit.network.widths
        writer = Writer(self.number, self.call, f"{name}_")
        x, y = ("x", "y") if fit.data.is_curve else ("x[i]", "y[j]")
        constants = [
            self.array(f"{name}_x_centre", fit.x_scale.centre) + self.array(f"{name}_x_spread", fit.x_scale.divisor),
            self.array(f"{name}_y_centre", fit.y_scale.centre) + self.array(f"{name}_y_spread", fit.y_scale.spread),
        ]
        logged = self.call("log10", [x]) if fit.x_scale.log else x
        if isinstance(logs := fit.x_scale.log, tuple):
            flags = ", ".join(str(int(log)) for log in logs)
            constants.append(f"static const char {name}_x_is_logged[{self.inputs}] = {{{flags}}};\n")
            logged = f"({name}_x_is_logged[i] ? {logged} : {x})"
        steps = [
            "/* Scaling is a step of its own: folded into the weights, it would cost digits. */\n"
            f"for (i = 0; i < {self.inputs}; i++)\n    a0[i] = ({logged} - {name}_x_centre[i]) / {name}_x_spread[i];\n"
        ]
        for at, layer in enumerate(fit.layers, 1):
            w, theta = f"{name}_weights{at}", f"{name}_thresholds{at}"
            constants.append(self.array(w, layer.weights.T) + self.array(theta, layer.thresholds))
            steps.append(
                f"for (j = 0; j < {widths[at]}; j++) {{\n    {real} z = -{theta}[j];\n"
                f"    for (i = 0; i < {widths[at - 1]}; i++)\n        z += {w}[j][i] * a{at - 1}[i];\n"
                f"    a{at}[j] = {writer.activation(layer.activation)};\n}}\n"
            )
        result = f"a{len(fit.layers)}[j] * {name}_y_spread[j] + {name}_y_centre[j]"
        result = self.call("pow", [self.number(10), result]) if fit.y_scale.log else result
        last = (
            f"return {result.replace('[j]', '[0]')};"
            if fit.data.is_curve
            else f"for (j = 0; j < {self.outputs}; j++)\n    {y} = {result};"
        )
        variables = f"{real} {', '.join(f'a{layer}[{width}]' for layer, width in enumerate(widths))};\nint i, j;\n"
        helpers = [
            f"static {real} {label}({real} u)\n{{\n    return {body};\n}}\n" for label, body in writer.helpers.items()
        ]
        function = f"{self.signature}\n{{\n{textwrap.indent(chr(10).join([variables, *steps, last]), '    ')}\n}}\n"
        return "\n".join([f'#include "{name}.h"\n\n#include <math.h>\n', *constants, *helpers, function])

    def self_test(self, float_errors: Floats) -> str:
        name, real, x = self.name, self.real, about.probes(self.fit, 17)
        y = self.fit.respond(x)
        # Another compiler or C library rounds otherwise than the one that was measured.
        rounding = 4 * float_errors + 8 * np.spacing(np.abs(y).max(axis=0).astype(np.float32)) if self.suffix else 0
        allowed = rounding + 1e-9 * float_error.y_ranges(self.fit) + 8 * np.spacing(np.abs(y).max(axis=0))
        call = f"got[0] = {name}({name}_x[row][0]);" if self.fit.data.is_curve else f"{name}({name}_x[row], got);"
        usage = [f"Checks {name}() against BPFit's own predictions:", f"    cc {name}.c {name}_test.c -lm && ./a.out"]
        return f"""{_comment(usage)}\
#include <math.h>
#include <stdio.h>

#include "{name}.h"

{self.array(f"{name}_x", x)}{self.array(f"{name}_y", y, "double")}{self.array(f"{name}_allowed", allowed, "double")}
int main(void)
{{
    {real} got[{self.outputs}];
    int row, column, failed = 0;

    for (row = 0; row < {len(x)}; row++) {{
        {call}
        for (column = 0; column < {self.outputs}; column++) {{
            if (!(fabs((double)got[column] - {name}_y[row][column]) <= {name}_allowed[column])) {{
                printf("row %d: got %.17g, expected %.17g\\n", row, (double)got[column], {name}_y[row][column]);
                failed = 1;
            }}
        }}
    }}
    puts(failed ? "FAILED" : "ok");
    return failed;
}}
"""


def generate(fit: Fit, name: str = names.DEFAULT_NAME, precision: str = "float") -> Code:
    names.checked_name(name)
    about.check_finite(fit)
    errors = float_error.float_errors(fit)
    literals = (
        part for layer in fit.layers for part in walk(kinds.activation(layer.activation)) if isinstance(part, float)
    )
    share = np.inf if max(literals, default=0) > 3e38 else float((errors / float_error.y_ranges(fit)).max())
    measured = f"float adds an error of up to {errors.max():.2g}, measured on a dense grid"
    note, remark = "", f"Precision: {precision}; {measured}."
    if precision == "float" and share > float_error.LIMIT:
        text = _("The code uses double: float would add an error of {error:.2g}, more than 0.01% of y's range.")
        precision, note = "double", text.format(error=errors.max())
        remark = f"Precision: double, because {measured}: more than 0.01% of the output's range."
    program = _Program(fit, name, precision)
    files = {
        f"{name}.h": program.header(remark),
        f"{name}.c": program.source(),
        f"{name}_test.c": program.self_test(errors),
    }
    return Code(files, precision, note)
