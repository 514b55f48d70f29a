"""Real roots in closed form, by inverting one function at a time."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import sympy as sp
from sympy import Expr, S
from sympy.core.function import AppliedUndef

from symm._algebra.calculus import compute_derivative
from symm._algebra.facts import Facts
from symm._algebra.normal_form import is_undefined
from symm._algebra.polynomials import Coefficients, extract_coefficients, match_linear, match_linear_in_node
from symm._core.branch import Branch
from symm._core.traversal import find_nodes, get_free_symbols, is_arithmetic_operation, substitute_symbols
from symm._numerics.special_functions import Phi, Phiinv

MAX_POLYNOMIAL_DEGREE = 64


class Root(NamedTuple):
    """A real root, which exists where all `conditions` are positive."""

    value: Expr
    conditions: tuple[Expr, ...] = ()


type Roots = list[Root] | None  # all roots, or None if the equation was not solved

_INVERSE_FUNCTIONS: Mapping[Any, Callable[[Expr], Root]] = frozendict(
    {
        sp.exp: lambda y: Root(sp.log(y), (y,)),
        sp.log: lambda y: Root(sp.exp(y)),
        sp.atan: lambda y: Root(sp.tan(sp.expand(y)), (sp.pi / 2 - y, sp.pi / 2 + y)),
        sp.asin: lambda y: Root(sp.sin(sp.expand(y)), (sp.pi / 2 - y, sp.pi / 2 + y)),
        sp.asinh: lambda y: Root(sp.sinh(y)),
        Phi: lambda y: Root(Phiinv(y), (y, 1 - y)),
        Phiinv: lambda y: Root(Phi(y)),
    }
)


def find_roots(expr: Expr, x: sp.Symbol, facts: Facts, include_poles: bool = False) -> Roots:
    """Return the real zeros of `expr`, which must have no branch in `x`. With `include_poles`, include its poles."""
    normalizer = facts.normalizer
    if linear := match_linear(expr, x):
        intercept, slope = linear
        slope = normalizer.to_normal_form(slope)
        return [Root(normalizer.to_normal_form(-intercept / slope))] if slope != 0 else []
    candidates: list[Root] = []
    _, powers = normalizer.find_factors(expr)
    for factor, n in powers:
        if x in get_free_symbols(factor) and (n > 0 or include_poles) and not facts.prove_sign(factor):
            if (factor_roots := _solve_factor(factor, x, facts)) is None:
                return _solve_by_substitution(expr, x, facts, include_poles)
            candidates += factor_roots
    roots = (
        Root(normalizer.to_normal_form(root.value), root.conditions) for root in candidates if _may_exist(root, facts)
    )
    return [root for root in dict.fromkeys(roots) if not is_undefined(root.value)]


def simplify_sign_condition(expr: Expr, facts: Facts) -> Expr:
    """Return a simpler expression with the sign of `expr`, such as τ − 1/2 for log τ + log 2."""
    if find_nodes(expr, (Branch, sp.Integral, sp.Sum, AppliedUndef)):
        return expr.primitive()[1] if expr.is_Add else expr
    if find_nodes(expr, sp.Function) and len(get_free_symbols(expr)) == 1:
        (x,) = get_free_symbols(expr)
        roots = find_roots(expr, x, facts, include_poles=True)
        slope_sign = facts.prove_sign(compute_derivative(expr, x))
        if roots and len(roots) == 1 and slope_sign:
            return slope_sign * (x - roots[0].value)
    return expr


def _may_exist(root: Root, facts: Facts) -> bool:
    return not is_undefined(root.value) and all(1 in facts.infer_signs(condition) for condition in root.conditions)


def _list_dependent_atoms(expr: Expr, x: sp.Symbol) -> list[Expr]:
    """Return the outermost atoms of `expr` that contain `x`. `expr` is a rational function of them."""
    if x not in get_free_symbols(expr):
        return []
    if is_arithmetic_operation(expr):
        return list(dict.fromkeys(atom for arg in expr.args for atom in _list_dependent_atoms(arg, x)))
    return [expr]


def _compose_roots(outer_roots: Roots, solve_inner: Callable[[Expr], Roots]) -> Roots:
    """Return the roots of f(g(x)) from the `outer_roots` of f, where `solve_inner(y)` solves g(x) = y."""
    if outer_roots is None:
        return None
    roots = []
    for outer_root in outer_roots:
        if (inner_roots := solve_inner(outer_root.value)) is None:
            return None
        roots += [Root(root.value, outer_root.conditions + root.conditions) for root in inner_roots]
    return roots


def _solve_by_substitution(expr: Expr, x: sp.Symbol, facts: Facts, include_poles: bool) -> Roots:
    """Solve an `expr` that depends on `x` through one atom, which the normal form may have split into several."""
    atom, *other_atoms = _list_dependent_atoms(expr, x)
    if other_atoms or atom in (x, expr) or any(power.exp.is_negative for power in find_nodes(atom, sp.Pow)):
        return None
    y = sp.Dummy("y")
    atom_values = find_roots(expr.xreplace({atom: y}), y, facts, include_poles)
    return _compose_roots(atom_values, lambda value: _invert_atom(atom, value, x, facts))


def _solve_factor(factor: Expr, x: sp.Symbol, facts: Facts) -> Roots:
    """Return the zeros of one `factor` of a normal form."""
    if (coefficients := extract_coefficients(factor, x, MAX_POLYNOMIAL_DEGREE)) is not None:
        return _solve_polynomial(coefficients, facts)
    field, product = facts.normalizer.to_fraction(factor)
    if not product.factors:
        return _invert_atom(factor, S.Zero, x, facts)
    atoms = [generator for generator in field.generators if x in get_free_symbols(generator)]
    if len(atoms) == 1:
        (atom,) = atoms
        y = sp.Dummy("y")
        variables = [y if generator is atom else generator for generator in field.generators]
        numerator = sp.Mul(*(polynomial.as_expr(*variables) for polynomial, n in product.factors.items() if n > 0))
        if (coefficients := extract_coefficients(numerator, y, MAX_POLYNOMIAL_DEGREE)) is None:
            return None
        return _compose_roots(_solve_polynomial(coefficients, facts), lambda value: _invert_atom(atom, value, x, facts))
    for solve_equation in (_solve_two_terms, _solve_logarithm_sum, _solve_lambert_form, _solve_square_root_form):
        if (roots := solve_equation(factor, x, facts)) is not None:
            return roots
    return None


def _solve_polynomial(coefficients: Coefficients, facts: Facts) -> Roots:
    """Solve a polynomial that is linear or quadratic in some power of its variable."""
    if len(coefficients) == 2:
        return [Root(facts.normalizer.to_normal_form(-coefficients[0] / coefficients[1]))]
    degrees = [degree for degree, coefficient in enumerate(coefficients) if coefficient != 0]
    degree_gcd = sp.igcd(*degrees) if len(degrees) > 1 else 1
    if degree_gcd > 1:
        power_values = _solve_polynomial(coefficients[::degree_gcd], facts)
        return _compose_roots(power_values, lambda value: _find_nth_roots(value, degree_gcd, facts))
    if len(coefficients) == 3:
        c, b, a = coefficients
        discriminant = facts.normalizer.to_normal_form(b**2 - 4 * a * c)
        if facts.prove_sign(discriminant) == -1:
            return []
        return [Root((-b + sign * sp.sqrt(discriminant)) / (2 * a), (discriminant,)) for sign in (1, -1)]
    return None


def _find_nth_roots(value: Expr, n: int, facts: Facts) -> list[Root]:
    """Return the real solutions of xⁿ = `value`."""
    if value == 0:
        return [Root(value)]
    signs = facts.infer_signs(value)
    roots = []
    if 1 in signs:
        positive_root = value ** sp.Rational(1, n)
        roots.append(Root(positive_root, (value,)))
        if n % 2 == 0:
            roots.append(Root(-positive_root, (value,)))
    if -1 in signs and n % 2:
        roots.append(Root(-((-value) ** sp.Rational(1, n)), (-value,)))
    return roots


def _invert_atom(atom: Expr, value: Expr, x: sp.Symbol, facts: Facts) -> Roots:
    """Solve `atom = value` for `x`."""
    if atom == x:
        return [Root(value)]
    if type(atom) in _INVERSE_FUNCTIONS:
        argument = atom.args[0]
        preimage = _INVERSE_FUNCTIONS[type(atom)](value)
    elif atom.is_Pow and x not in get_free_symbols(atom.exp):
        argument = atom.base
        preimage = Root(value ** (1 / atom.exp), (value,)) if value != 0 else Root(value)
    elif atom.is_Pow and x not in get_free_symbols(atom.base):
        argument = atom.exp
        preimage = Root(sp.log(value) / sp.log(atom.base), (value,))
    else:
        return None
    if not _may_exist(preimage, facts):
        return []
    inner_facts = facts.with_facts(*(expr for expr in preimage.conditions if facts.prove_sign(expr) is None))
    return _compose_roots([preimage], lambda target: find_roots(argument - target, x, inner_facts))


def _collect_terms(expr: Expr, x: sp.Symbol) -> dict[Expr, Expr]:
    """Return the coefficient of each function of `x` in the sum `expr`. The constant term has the key 1."""
    coefficients: dict[Expr, Expr] = {}
    for term in sp.Add.make_args(expr):
        coefficient, dependent_factor = term.as_independent(x, as_Add=False)
        coefficients[dependent_factor] = coefficients.get(dependent_factor, S.Zero) + coefficient
    return coefficients


def _solve_two_terms(expr: Expr, x: sp.Symbol, facts: Facts) -> Roots:
    """Solve a·g(x) + b·h(x) = 0 with positive g and h by taking logarithms."""
    terms = _collect_terms(expr, x)
    if len(terms) != 2 or any(facts.prove_sign(function) != 1 for function in terms):
        return None
    (g, a), (h, b) = terms.items()
    ratio = -b / a
    if 1 not in facts.infer_signs(ratio):
        return []
    log_ratio = facts.normalizer.to_expanded_form(sp.log(g / h))
    if find_nodes(log_ratio, sp.log) and len(_list_dependent_atoms(log_ratio, x)) > 1:
        return None
    return _compose_roots([Root(sp.log(ratio), (ratio,))], lambda target: find_roots(log_ratio - target, x, facts))


def _solve_logarithm_sum(expr: Expr, x: sp.Symbol, facts: Facts) -> Roots:
    """Solve c + Σ aᵢ·log uᵢ(x) = 0, with each aᵢ an integer multiple of the first, by exponentiating."""
    terms = _collect_terms(expr, x)
    constant = terms.pop(S.One, S.Zero)
    if not all(isinstance(function, sp.log) for function in terms):
        return None
    unit = next(iter(terms.values()))
    exponents = {logarithm.args[0]: facts.normalizer.to_normal_form(a / unit) for logarithm, a in terms.items()}
    if not all(n.is_Integer for n in exponents.values()):
        return None
    roots = find_roots(sp.Mul(*(u**n for u, n in exponents.items())) - sp.exp(-constant / unit), x, facts)
    return _require_positive_at_roots(roots, list(exponents), x)


def _solve_lambert_form(expr: Expr, x: sp.Symbol, facts: Facts) -> Roots:
    """Solve (a + bx)·exp(k + mx) + c = 0, or its quotient by the exponential, with the Lambert W function."""
    atoms = [atom for atom in _list_dependent_atoms(expr, x) if atom != x]
    if len(atoms) != 1 or not isinstance(atoms[0], sp.exp):
        return None
    linear_exponent = match_linear(atoms[0].exp, x)
    linear_form = match_linear_in_node(expr, atoms[0])
    if not linear_exponent or not linear_form:
        return None
    intercept, slope = linear_form
    for exponent_sign, multiplier, c in ((1, slope, intercept), (-1, intercept, slope)):
        if x not in get_free_symbols(c) and (linear_multiplier := match_linear(multiplier, x)):
            a, b = linear_multiplier
            k, m = (exponent_sign * coefficient for coefficient in linear_exponent)
            z = facts.normalizer.to_normal_form(-c * m / b * sp.exp(m * a / b - k))
            domain_condition = 1 + sp.E * z  # W(z) is real for z > −1/e
            return [
                Root(sp.LambertW(z) / m - a / b, (domain_condition,)),
                Root(sp.LambertW(z, -1) / m - a / b, (domain_condition, -z)),
            ]
    return None


def _solve_square_root_form(expr: Expr, x: sp.Symbol, facts: Facts) -> Roots:
    """Solve a(x) + b(x)·√u(x) = 0 by squaring. A root is valid where a and b have opposite signs."""
    radicals = [atom for atom in _list_dependent_atoms(expr, x) if atom.is_Pow and atom.exp is S.Half]
    if len(radicals) != 1 or not (linear_form := match_linear_in_node(expr, radicals[0])):
        return None
    a, b = linear_form
    return _require_positive_at_roots(find_roots(a**2 - b**2 * radicals[0].base, x, facts), [-a * b], x)


def _require_positive_at_roots(roots: Roots, exprs: list[Expr], x: sp.Symbol) -> Roots:
    """Return `roots` with the further conditions that `exprs` are positive at them."""
    if roots is None:
        return None
    return [
        Root(value, conditions + tuple(substitute_symbols(expr, {x: value}) for expr in exprs))
        for value, conditions in roots
    ]
