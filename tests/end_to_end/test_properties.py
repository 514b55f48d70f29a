"""Random problems against SciPy's quadrature, and random text against the grammar."""

import itertools
from contextlib import suppress

import numpy as np
import pytest
import sympy as sp
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy import integrate, optimize, stats
from support import assert_same_formula, evaluate_scalar, to_reference_functions

import symm
from symm._core.branch import to_branch_form
from symm._estimation.codegen.program import Program
from symm._numerics.mpmath_eval import evaluate_real
from symm._numerics.numpy_eval import evaluate_accurately
from symm._report.printers.latex import LatexPrinter
from symm._report.printers.text import format_text

LAWS = {
    "Normal(1/2, 2)": stats.norm(0.5, 2),
    "Laplace(-1, 3/2)": stats.laplace(-1, 1.5),
    "Logistic(0, 1/2)": stats.logistic(0, 0.5),
    "StudentT(5)": stats.t(5),
    "Uniform(-2, 3)": stats.uniform(-2, 5),
    "Exponential(1/2)": stats.expon(scale=2),
    "Gamma(3, 1/2)": stats.gamma(3, scale=0.5),
    "Beta(2, 3)": stats.beta(2, 3),
    "Rayleigh(2)": stats.rayleigh(scale=2),
}
POSITIVE_PART_TEMPLATES = [
    "max({0}, 0)",
    "(({0}) + abs({0}))/2",
    "({0})*ind({0} > 0)",
    "Piecewise(({0}, {0} >= 0), (0, True))",
    "(({0}) if {0} > 0 else 0)",
    "({0})_+",
    "({0})*Heaviside({0})",
]
# (twice the knot, sign, exponent, template)
HINGE_TERMS = st.tuples(
    st.integers(-3, 3), st.sampled_from([1, -1]), st.integers(1, 2), st.sampled_from(POSITIVE_PART_TEMPLATES)
)


@settings(max_examples=25)
@given(st.lists(HINGE_TERMS, min_size=1, max_size=3), st.sampled_from(sorted(LAWS)))
def test_piecewise_loss_agrees_with_quadrature(terms, law_name):
    law = LAWS[law_name]
    hinges = (f"({template.format(f'{sign}*(x - theta - {knot}/2)')})^{n}" for knot, sign, n, template in terms)
    derivation = symm.derive(" + ".join(["(x - theta)^2/4", *hinges]), law_name, effort=0)

    def psi(r):
        return -r / 2 - sum(s * n * (s * (r - k / 2)) ** (n - 1) * (s * (r - k / 2) > 0) for k, s, n, _ in terms)

    def compute_mean(function, theta):
        lower, upper = law.support()
        kinks = [theta + knot / 2 for knot, *_ in terms]
        breakpoints = sorted({lower, upper, *np.clip([law.median(), *kinks], lower, upper)})
        return sum(
            integrate.quad(lambda x: function(x - theta) * law.pdf(x), *interval, epsabs=1e-11)[0]
            for interval in itertools.pairwise(breakpoints)
        )

    theta0, step = evaluate_scalar(derivation.theta0), 1e-4
    V = (compute_mean(psi, theta0 + step) - compute_mean(psi, theta0 - step)) / (2 * step)
    J = compute_mean(lambda r: psi(r) ** 2, theta0)
    assert abs(compute_mean(psi, theta0)) < 1e-8
    assert evaluate_scalar(derivation.variance) == pytest.approx(J / V**2, rel=1e-3)


def test_implicit_theta0_agrees_with_quadrature():
    def compute_mean_psi(theta):
        return stats.gamma(2).expect(lambda x: np.clip(x - theta, -1.345, 1.345), epsabs=1e-12, limit=400)

    theta0 = symm.derive(symm.losses.huber(1.345), "Gamma(2, 1)").theta0
    assert evaluate_scalar(theta0) == pytest.approx(optimize.brentq(compute_mean_psi, 1, 3), rel=1e-7)


def build_formula_strategy(atoms, templates, max_leaves):
    """Return a strategy for the texts that result from nesting `templates`, which take up to two operands."""
    return st.recursive(
        st.sampled_from(atoms),
        lambda operands: st.builds(str.format, st.sampled_from(templates), operands, operands),
        max_leaves=max_leaves,
    )


PRINTING_ATOMS = ["x", "k", "theta0", "lam", "sigma", "air_flow", "mu4", "2", "(3/4)", "pi", "1.345", "f(x)"]
PRINTING_TEMPLATES = [
    *("({0} + {1})", "({0} - {1})", "({0}*{1})", "({0}/({1}**2 + 1))", "{0}**2", "sqrt({0}**2 + 2)"),
    *("exp({0})", "log({0}**2 + 1)", "Phi({0})", "phi({0})*{1}"),
    *("abs({0})", "sign({0})", "max({0}, {1})", "ind({0} < x)*{1}", "Piecewise(({0}, x > 1), ({1}, True))"),
]


@settings(max_examples=120)
@given(build_formula_strategy(PRINTING_ATOMS, PRINTING_TEMPLATES, max_leaves=5))
def test_printed_formula_parses_back(source):
    formula = symm.parse(source)
    for text in (format_text(formula), LatexPrinter()(formula)):
        if (parsed := symm.parse(text)) != formula:
            assert_same_formula(parsed, formula)


EVALUATION_TEMPLATES = [
    *("({0} + {1})", "({0} - {1})", "({0}*{1})", "sqrt(1 + {0}^2)", "((1 + {0}^2)^(k + 1/2)/(1 + {0}^2)^2)"),
    *("({0}/(1 + exp({1})))", "log(1 + exp({0}))", "(exp({0})/(2 + 3*exp({0}))^2)"),
    *("log(cosh({0}))", "(sinh({0})/cosh({0})^3)"),
    *("abs({0})", "max({0}, {1})", "min(1, max(-1, {0}))", "({0} if x > k else {1})", "(sign({0})*{1})"),
    *("(1 - Phi({0}))", "digamma(k + {0}^2)", "trigamma(1 + {0}^2)", "Li2(-exp(-{0}^2))"),
]


@settings(max_examples=150)
@given(build_formula_strategy(["x", "k", "(x - k)", "(x/2)"], EVALUATION_TEMPLATES, max_leaves=4))
def test_each_evaluator_agrees_with_sympy(source):
    formula, x, k = symm.parse(source), *sp.symbols("x k")
    x_values = np.array([-1.3, 0.2, 1.1])
    points = ({x: sp.Rational(str(value)), k: sp.Rational(7, 10)} for value in x_values)
    expected = [complex(to_reference_functions(formula.subs(point)).evalf(20)).real for point in points]
    expr = to_branch_form(formula)
    results = [
        evaluate_accurately(expr, {x: x_values, k: 0.7}),
        [evaluate_real(expr, {x: value, k: 0.7}) for value in x_values],
    ]
    if "Li" not in source:  # generated code has no polylogarithm
        results.append(Program("f", [k, x], [expr]).run(0.7, x_values)[0])
    for result in results:
        assert np.broadcast_to(result, 3) == pytest.approx(expected, rel=1e-9, abs=1e-11)


TOKENS = [
    *"xθλσ0123459.+-*/^()[]{}|,;<>=!'_~%²√∫∑& ",
    *("**", "if", "else", "and", "not", "oo", "e", "f", "dx"),
    *("abs", "ind", "max", "exp", "gamma", "det", "Piecewise", "Integral", "Matrix", "Normal", "Mixture"),
    *(r"\frac", r"\sqrt", r"\left|", r"\right|", r"\begin{cases}", r"\end{cases}", r"\\"),
]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(TOKENS), max_size=12).map("".join) | st.text(max_size=12))
@example("__import__('os').system('false')")
def test_any_text_is_parsed_or_refused(source):
    with suppress(symm.SymmError):
        assert isinstance(symm.parse(source), sp.Basic | sp.MatrixBase | tuple)
    with suppress(symm.SymmError):
        assert symm.expectation("1", source) == 1
