"""Simplification: the conventional form of a formula that has the fewest operations."""

from collections.abc import Iterator

import sympy as sp
from sympy import Expr, S

from symm._algebra.factoring import ONE, Product, collect_coefficients, to_primitive_product
from symm._algebra.facts import Facts
from symm._algebra.field import ExpressionTooLargeError, Field, to_rational
from symm._algebra.normal_form import is_undefined
from symm._algebra.product_layout import ExpressionBuilder
from symm._core.branch import Branch
from symm._core.traversal import count_operations, get_free_symbols, list_subexpressions, rebuild_node

# Limits on the alternative forms that are tried.
MAX_SPLIT_TERM_COUNT = 12
MAX_RESCALED_TERM_COUNT = 6
MAX_TANH_OPERATION_COUNT = 149
MAX_LOGARITHM_EXPONENT = 12
MIN_ARGUMENT_OPERATION_COUNT = 3  # a shorter argument of a function is not simplified


def simplify_expression(expr: Expr, facts: Facts) -> Expr:
    """Return the shortest form of the normal form of `expr`, or nan if a denominator is zero."""
    if not expr.args or is_undefined(expr):
        return expr
    if expr not in facts.simplified_forms:
        facts.simplified_forms[expr] = _compute_simplified_form(expr, facts)
    return facts.simplified_forms[expr]


def _compute_simplified_form(expr: Expr, facts: Facts) -> Expr:
    try:
        field, product = facts.normalizer.to_fraction(expr)
    except ExpressionTooLargeError:
        return expr
    except ZeroDivisionError:
        return S.NaN
    return simplify_product(field, product, facts)


def simplify_if_shorter(expr: Expr, facts: Facts) -> Expr:
    """Return `expr` simplified, unless that increases its operation count."""
    return min(simplify_expression(expr, facts), expr, key=count_operations)


def simplify_hyperbolic(expr: Expr, facts: Facts) -> Expr:
    """Simplify like `simplify_if_shorter`, and also try cosh or sinh for each factor eᵃ ± eᵇ."""
    simplified = simplify_expression(expr, facts)
    factors = [part for factor in sp.Mul.make_args(simplified) for part in _to_hyperbolic_factors(factor, facts)]
    return min(_combine_powers(sp.Mul(*factors), facts), simplified, expr, key=count_operations)


def _to_hyperbolic_factors(factor: Expr, facts: Facts) -> list[Expr]:
    """Split a power of c·(eᵃ ± eᵇ) into a hyperbolic function and an exponential. Return any other `factor` alone."""
    base, n = factor.as_base_exp()
    terms = [sp.powsimp(term).as_coeff_Mul() for term in sp.Add.make_args(base)]
    if len(terms) != 2 or not all(power == 1 or power.func is sp.exp for _, power in terms):
        return [base**n]
    c, d = (coefficient for coefficient, _ in terms)
    if abs(c) != abs(d):
        return [base**n]
    a, b = (S.Zero if power == 1 else power.exp for _, power in terms)
    function = sp.cosh if c == d else sp.sinh
    return [(2 * c * function(simplify_if_shorter((a - b) / 2, facts))) ** n, sp.exp(n * (a + b) / 2)]


def simplify_product(field: Field, product: Product, facts: Facts) -> Expr:
    """Return the shortest expression for the element `product` of `field`. A tie prefers the factored form."""
    basis = tuple(_simplify_arguments(generator, facts) for generator in field.generators)
    builder = ExpressionBuilder(field, basis, facts)
    factored_form = _combine_powers(builder.build_expression(product, absorb_sign=True), facts)
    forms = [
        factored_form,
        *_iter_rescaled_forms(factored_form, facts),
        *_iter_split_fractions(field, product, builder, facts),
    ]
    if count_operations(factored_form) <= MAX_TANH_OPERATION_COUNT:
        forms += _iter_tanh_forms(field, product, facts)
    return min(forms, key=count_operations)


def _simplify_arguments(atom: Expr, facts: Facts) -> Expr:
    if not isinstance(atom, sp.Function) or isinstance(atom, (sp.exp, sp.hyper, sp.re, sp.im, Branch)):
        return atom
    args = (
        simplify_if_shorter(arg, facts) if count_operations(arg) >= MIN_ARGUMENT_OPERATION_COUNT else arg
        for arg in atom.args
    )
    return rebuild_node(atom, args)


def _list_exponential_factors(expr: Expr) -> list[Expr]:
    return [factor for factor in sp.Mul.make_args(expr) if isinstance(factor, sp.exp)]


def _iter_rescaled_forms(expr: Expr, facts: Facts) -> Iterator[Expr]:
    """Yield forms of `expr` with an exponential factor moved into a sum: (1 − e⁻ᵘ)eᵘ becomes eᵘ − 1."""
    for outer in _list_exponential_factors(expr):
        for power in sp.Mul.make_args(expr):
            base, n = power.as_base_exp()
            if not (base.is_Add and len(base.args) <= MAX_RESCALED_TERM_COUNT and n.is_Integer):
                continue
            for inner in (factor for term in base.args for factor in _list_exponential_factors(term)):
                rescaled_base = sp.Add(*(_combine_powers(term / inner, facts) for term in base.args))
                exponent = simplify_if_shorter(outer.exp + n * inner.exp, facts)
                yield expr / (power * outer) * rescaled_base**n * sp.exp(exponent)


def _iter_split_fractions(field: Field, product: Product, builder: ExpressionBuilder, facts: Facts) -> Iterator[Expr]:
    """Yield `product` as sums of fractions that are cancelled separately, such as μ − log(1 − τ)/λ."""
    numerator_powers = [(factor, n) for factor, n in product.factors.items() if n > 0]
    if len(numerator_powers) != 1:
        return
    ((numerator, exponent),) = numerator_powers
    if exponent != 1 or len(numerator) > MAX_SPLIT_TERM_COUNT:
        return
    cofactor = product._replace(factors={factor: n for factor, n in product.factors.items() if n < 0})
    for grouping in builder.list_outer_groupings(numerator):
        terms = [
            field.multiply_products([cofactor, Product(ONE, monomial, {}), to_primitive_product(coefficient)])
            for monomial, coefficient in collect_coefficients(numerator, grouping).items()
        ]
        yield _combine_powers(sp.Add(*(builder.build_expression(field.factor_product(term)) for term in terms)), facts)


def _iter_tanh_forms(field: Field, product: Product, facts: Facts) -> Iterator[Expr]:
    """Yield `product` in terms of t = tanh(u/2) for each factor 1 + e⁻ᵘ, by substituting e⁻ᵘ = (1 − t)/(1 + t)."""
    for index, generator in enumerate(field.generators):
        if (
            isinstance(generator, sp.exp)
            and get_free_symbols(generator)
            and field.ring.gens[index] + 1 in product.factors
        ):
            t = sp.Dummy()
            basis = list(field.generators)
            basis[index] = (1 - t) / (1 + t)
            powers = [factor.as_expr(*basis) ** n for factor, n in product.factors.items()]
            powers += [base**n for base, n in zip(basis, product.monomial, strict=True)]
            simplified = simplify_expression(to_rational(product.coefficient) * sp.Mul(*powers), facts)
            yield simplified.xreplace({t: sp.tanh(-generator.exp / 2)})


def _combine_powers(expr: Expr, facts: Facts) -> Expr:
    """Combine the powers of equal bases, and the logarithms, that the normal form separates in `expr`."""
    if not (expr.is_Add or expr.is_Mul or expr.is_Pow):
        return expr
    if not any(
        isinstance(node, (sp.exp, sp.log)) or (node.is_Pow and not node.exp.is_Rational)
        for node in list_subexpressions(expr)
    ):
        return expr
    expr = rebuild_node(expr, (_combine_powers(arg, facts) for arg in expr.args))
    if expr.is_Mul:
        return _combine_equal_bases(expr, facts)
    return _combine_logarithms(expr) if expr.is_Add else expr


def _combine_equal_bases(product: Expr, facts: Facts) -> Expr:
    exponents_by_base: dict[Expr, list[Expr]] = {}
    for factor in product.args:
        base, exponent = (factor, S.One) if factor.is_Rational else factor.as_base_exp()
        exponents_by_base.setdefault(base, []).append(exponent)
    if len(exponents_by_base) == len(product.args):
        return product
    powers = (
        base ** (simplify_if_shorter(sp.Add(*exponents), facts) if len(exponents) > 1 else exponents[0])
        for base, exponents in exponents_by_base.items()
    )
    return sp.Mul(*powers)


def _combine_logarithms(total: Expr) -> Expr:
    """Merge the logarithms in `total` whose coefficients have rational ratios, if the result is shorter."""
    groups: dict[Expr, list[tuple[Expr, Expr]]] = {}  # for each symbolic coefficient c, the (n, u) of n·c·log u
    terms = []
    for term in total.args:
        logarithms = [factor for factor in sp.Mul.make_args(term) if isinstance(factor, sp.log)]
        if len(logarithms) == 1:
            multiple, coefficient = (term / logarithms[0]).as_coeff_Mul(rational=True)
            groups.setdefault(coefficient, []).append((multiple, logarithms[0].args[0]))
        else:
            terms.append(term)
    for coefficient, group in groups.items():
        multiples = [n for n, _ in group]
        unit = sp.gcd_list(multiples) * (-1 if all(n < 0 for n in multiples) else 1)
        if all(abs(n / unit) <= MAX_LOGARITHM_EXPONENT for n in multiples):
            terms.append(unit * coefficient * sp.log(sp.Mul(*(u ** (n / unit) for n, u in group))))
        else:
            terms += [n * coefficient * sp.log(u) for n, u in group]
    return min(total, sp.Add(*terms), key=count_operations)
