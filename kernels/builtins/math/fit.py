#!/usr/bin/env python3
"""Fits the polynomials of the math functions, splits their constants, and writes `coefficients.h`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import mpmath as mp

mp.mp.prec = 256

Real = Any  # mpmath has no type annotations.
Function = Callable[[Real], Real]

SIGNIFICANT_BITS = {"float": 24, "double": 53}
GRID_POINTS = 600
EXCHANGES = 12


@dataclass
class Fit:
    """A polynomial near `target` on `interval` that makes the largest `weight * error` least."""

    name: str
    meaning: str
    target: Function
    weight: Function
    interval: tuple[Real, Real]
    float_terms: int = 0
    double_terms: int = 0


def rounded(value: Real, bits: int) -> Real:
    with mp.workprec(bits):
        return +value


def literal(value: Real, precision: str) -> str:
    digits, exponent = float(rounded(value, SIGNIFICANT_BITS[precision])).hex().split("p")
    return f"{digits.rstrip('0').rstrip('.')}p{exponent}{'f' if precision == 'float' else ''}"


def remez(fit: Fit, terms: int, bits: int) -> tuple[list[Real], Real]:
    """The rounded coefficients, highest first, and their error, by Remez's exchange on a grid."""
    low, high = fit.interval
    places = (low + (high - low) * mp.sinpi((i + 0.5) / (2 * GRID_POINTS)) ** 2 for i in range(GRID_POINTS))
    grid = [(x, fit.target(x), abs(fit.weight(x))) for x in places]

    def errors(coefficients: list[Real]) -> list[Real]:
        return [(mp.polyval(coefficients, x) - target) * weight for x, target, weight in grid]

    nodes = [(GRID_POINTS - 1) * i // terms for i in range(terms + 1)]
    for _ in range(EXCHANGES):
        points = [grid[node] for node in nodes]
        rows = [
            [x**power for power in reversed(range(terms))] + [(-1) ** i / weight]
            for i, (x, _, weight) in enumerate(points)
        ]
        coefficients = list(mp.lu_solve(rows, [target for _, target, _ in points]))[:terms]
        error = errors(coefficients)
        runs = groupby(range(GRID_POINTS), key=lambda i: error[i] > 0)
        nodes = [max(run, key=lambda i: abs(error[i])) for _, run in runs]
        while len(nodes) > terms + 1:
            nodes.pop(0 if abs(error[nodes[0]]) < abs(error[nodes[-1]]) else -1)
    coefficients = [rounded(coefficient, bits) for coefficient in coefficients]
    return coefficients, max(map(abs, errors(coefficients)))


def odd(name: str, f: Function, meaning: str, limit: Real, *terms: int) -> Fit:
    """`f(x) = x + x^3 P(x^2)` up to `limit`, with the least relative error."""
    return Fit(
        name,
        f"{meaning} = x + x^3 P(x^2)",
        lambda z: (f(mp.sqrt(z)) / mp.sqrt(z) - 1) / z,
        lambda z: z * mp.sqrt(z) / f(mp.sqrt(z)),
        (0, limit**2),
        *terms,
    )


def even(name: str, f: Function, meaning: str, limit: Real, *terms: int) -> Fit:
    """`f(x) = 1 + x^2 P(x^2)` up to `limit`, with the least absolute error."""
    meaning = f"{meaning} = 1 + x^2 P(x^2)"
    return Fit(name, meaning, lambda z: (f(mp.sqrt(z)) - 1) / z, lambda z: z, (0, limit**2), *terms)


def power(name: str, base: Real, meaning: str, exponents: tuple[Real, Real], *terms: int) -> Fit:
    """`base^x = 1 + x P(x)` for results between two powers of two, with the least relative error."""
    low, high = (exponent / mp.log(base, 2) for exponent in exponents)
    meaning = f"{meaning} = 1 + x P(x)"
    return Fit(name, meaning, lambda x: (base**x - 1) / x, lambda x: x / base**x, (low, high), *terms)


def fits() -> Iterator[Fit]:
    centred = (-0.5001, 0.5001)
    half_ln2 = centred[1] * mp.ln2
    yield power("exp", mp.e, "e^x", centred, 5, 11)
    yield power("exp2", 2, "2^x", centred, 5, 11)
    yield power("exp10", 10, "10^x", centred, 5, 11)
    # All results from 1 to 2 have the same ulp, so the absolute error is what counts.
    yield Fit("native_exp2", "2^x = 1 + x P(x)", lambda x: (2**x - 1) / x, lambda x: x, (0, 1), 5)
    yield power("half_exp2", 2, "2^x", (0, 1), 3)
    yield Fit(
        "expm1",
        "e^x - 1 = x + x^2 P(x)",
        lambda x: (mp.expm1(x) - x) / x**2,
        lambda x: x**2 / mp.expm1(x),
        (-half_ln2, half_ln2),
        5,
        11,
    )
    yield odd("sinh", mp.sinh, "sinh(x)", half_ln2, 2, 5)
    yield even("cosh", mp.cosh, "cosh(x)", half_ln2, 3, 5)

    near_one = (mp.sqrt(0.5) - 1, mp.sqrt(2) - 1)
    quotient = near_one[1] / (2 + near_one[1])
    yield Fit(
        "log1p",
        "log(1 + x) = x + x^2 P(x)",
        lambda x: (mp.log1p(x) - x) / x**2,
        lambda x: x**2 / mp.log1p(x),
        near_one,
        8,
    )
    yield odd("atanh", mp.atanh, "atanh(x)", quotient, 3, 7)
    yield Fit(
        "atanh_tail",
        "atanh(x) = x + x^3 / 3 + x^5 P(x^2)",
        lambda z: (mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 1 - z / 3) / z**2,
        lambda z: z**2,
        (0, quotient**2),
        double_terms=7,
    )

    def log2_fit(name: str, weight: Function, terms: int) -> Fit:
        return Fit(name, "log2(1 + x) = x P(x)", lambda x: mp.log(1 + x, 2) / x, weight, near_one, terms)

    yield log2_fit("native_log2", lambda x: max(abs(x), 0.05), 8)
    yield log2_fit("half_log2", lambda x: x / mp.log(1 + x, 2), 4)

    # The count of periods is a rounded product, so what remains may pass its bound a little.
    slack = 0.015
    yield odd("half_sin", mp.sin, "sin(x)", mp.pi / 2 + slack, 2)
    yield odd("sin", mp.sin, "sin(x)", mp.pi / 4 + slack, 3, 6)
    yield even("cos", mp.cos, "cos(x)", mp.pi / 4 + slack, 3, 7)
    yield Fit(
        "native_sinpi",
        "sin(pi x) = x P(x^2)",
        lambda z: mp.sinpi(mp.sqrt(z)) / mp.sqrt(z),
        lambda z: mp.sqrt(z) / mp.sinpi(mp.sqrt(z)),
        (0, 0.25),
        4,
    )
    yield even("native_cospi", mp.cospi, "cos(pi x)", 0.5, 4)
    yield odd("asin", mp.asin, "asin(x)", 0.5, 5, 12)
    yield odd("relaxed_asin", mp.asin, "asin(x)", 0.5, 3)
    yield odd("atan", mp.atan, "atan(x)", 1, 8, 19)
    yield odd("relaxed_atan", mp.atan, "atan(x)", 1, 5)

    yield Fit(
        "native_rsqrt",
        "(1 - x)^(-1/2) = 1 + x P(x)",
        lambda x: (1 / mp.sqrt(1 - x) - 1) / x,
        lambda x: x,
        (-0.07, 0.07),
        3,
    )

    def erf_fit(limit: Real, *terms: int) -> Fit:
        return Fit(
            "erf",
            "erfc(x) = e^(x P(x))",
            lambda x: mp.log(mp.erfc(x)) / x,
            lambda x: x * mp.erfc(x) / mp.erf(x),
            (0, limit),
            *terms,
        )

    yield erf_fit(4, 8)
    yield erf_fit(6, 0, 21)

    def scaled_erfc(t: Real) -> Real:
        x = 3 * (1 + t) / (1 - t)
        return (x + 3) * mp.erfc(x) * mp.exp(x * x)

    def erfc_fit(limit: Real, *terms: int) -> Fit:
        meaning = "erfc(x) = e^(-x^2) P((x - 3) / (x + 3)) / (x + 3)"
        interval = (-1, (limit - 3) / (limit + 3))
        return Fit("erfc", meaning, scaled_erfc, lambda t: 1 / scaled_erfc(t), interval, *terms)

    yield erfc_fit(10.5, 9)
    yield erfc_fit(27.5, 0, 22)

    def stirling_rest(x: Real) -> Real:
        return mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2

    yield Fit(
        "stirling",
        "log(gamma(x)) = (x - 1/2) log(x) - x + log(2 pi) / 2 + P(1 / x^2) / x",
        lambda z: stirling_rest(1 / mp.sqrt(z)) / mp.sqrt(z),
        mp.sqrt,
        (0, mp.mpf(1) / 16),
        double_terms=8,
    )


def polynomials() -> Iterator[str]:
    for fit in fits():
        for precision, terms in [("float", fit.float_terms), ("double", fit.double_terms)]:
            if terms:
                coefficients, error = remez(fit, terms, SIGNIFICANT_BITS[precision])
                first, *rest = (literal(coefficient, precision) for coefficient in coefficients)
                yield f"\n/// {fit.meaning}, to {float(error):.1e}."
                yield f"HELPER {precision} {fit.name}_polynomial({precision} x) {{"
                yield f"    {precision} p = {first};"
                yield from (f"    p = mad(p, x, {coefficient});" for coefficient in rest)
                yield "    return p;\n}"


def pieces(value: Real, widths: list[int]) -> Iterator[Real]:
    """Numbers with these counts of significant bits whose sum is nearest to `value`."""
    for width in widths:
        piece = rounded(value, width)
        value -= piece
        yield piece


def constants() -> Iterator[str]:
    yield "\n// Each constant is the sum of its numbered pieces. A short piece times a count is exact."
    for name, value, float_widths, double_widths in [
        ("LN2", mp.ln2, [16, 24], [42, 53]),
        ("LOG10_2", mp.log10(2), [12, 24], [42, 53]),
        ("PI", mp.pi, [24] * 3, [53] * 3),
    ]:
        for i, (narrow, wide) in enumerate(
            zip(pieces(value, float_widths), pieces(value, double_widths), strict=True)
        ):
            yield f"#define {name}_{i} PICK({literal(narrow, 'float')}, {literal(wide, 'double')})"
    for i, piece in enumerate(pieces(mp.pi, [32, 32, 32, 53])):
        yield f"#define SHORT_PI_{i} {literal(piece, 'double')}"

    with mp.workprec(1280):
        digits = [literal(piece, "double") for piece in pieces(2**257 / mp.pi, [24] * 48)]
    yield "\n/// Pieces of 24 bits whose sum is 2^256 times 2 / pi."
    yield "static constant double TWO_OVER_PI[] = {"
    yield from (f"    {', '.join(digits[i : i + 5])}," for i in range(0, len(digits), 5))
    yield "};"


if __name__ == "__main__":
    lines = [
        "//! Constants and minimax polynomials. `fit.py` writes this file.",
        *constants(),
        *polynomials(),
        "",
    ]
    Path(__file__).with_name("coefficients.h").write_text("\n".join(lines))
