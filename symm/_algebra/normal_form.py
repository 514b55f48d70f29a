"""The normal form: a canonical form for each atom, so that equal terms cancel in a `Field`.

An atom is a subexpression that is not a sum, a product or an integer power.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache

import sympy as sp
from sympy import Expr, S
from sympy.core.function import AppliedUndef

from symm._algebra.factoring import Product
from symm._algebra.field import MAX_TRIAL_DIVISOR, ExpressionTooLargeError, Field, compute_sort_key, to_rational
from symm._algebra.identities import RECURRENCES, REWRITE_RULES, apply_recurrence
from symm._core.branch import Branch, to_branch_form
from symm._core.traversal import find_nodes, get_free_symbols, is_arithmetic_operation, rebuild_node
from symm._numerics.special_functions import Phi, Phiinv, gammainc, phi

UNDEFINED_VALUES = (S.NaN, S.ComplexInfinity, S.Infinity, S.NegativeInfinity)
MAX_RECURRENCE_STEP_COUNT = 40
MAX_ELEMENTARY_GAMMA_SHAPE = 12  # `gammainc` with an integer or half-integer shape up to this is expanded
MAX_GAUSSIAN_POWER = 4  # the highest power of φ that replaces an exponential


@lru_cache(maxsize=65536)
def is_undefined(expr: Expr) -> bool:
    """Return whether an infinity or nan is an operand in `expr`. Branches and limits of integration are ignored."""
    if expr.is_Add or expr.is_Mul or expr.is_Pow or (isinstance(expr, sp.Function) and not isinstance(expr, Branch)):
        return any(map(is_undefined, expr.args))
    return expr in UNDEFINED_VALUES or isinstance(expr, sp.AccumBounds)


def remove_minus_sign(expr: Expr) -> Expr:
    """Return whichever of `expr` and `-expr` SymPy writes without a leading minus sign."""
    return min(expr, -expr, key=lambda candidate: candidate.could_extract_minus_sign())


class Normalizer:
    """Computes normal forms of real expressions. `prove_sign` decides which factors can leave a root or logarithm."""

    def __init__(self, prove_sign: Callable[[Expr], int | None]) -> None:
        self._prove_sign = prove_sign
        self._normalized_nodes: dict[Expr, Expr] = {}
        self._fractions: dict[Expr, tuple[Field, Product]] = {}

    def build_field(self, exprs: Sequence[Expr]) -> tuple[Field, list[Product]]:
        """Return a field that contains all `exprs`, and each of them as its element."""
        normalized_exprs = self._eliminate_dependent_atoms([self.normalize_atoms(expr) for expr in exprs])
        field = Field(normalized_exprs)
        return field, [field.to_product(expr) for expr in normalized_exprs]

    def to_fraction(self, expr: Expr) -> tuple[Field, Product]:
        """Return the field of `expr`, and `expr` as its factored element."""
        if expr not in self._fractions:
            field, (product,) = self.build_field([expr])
            self._fractions[expr] = field, field.factor_product(product)
        return self._fractions[expr]

    def to_normal_form(self, expr: Expr) -> Expr:
        """Return `expr` cancelled and factored, or nan if a denominator is zero."""
        return self._convert_through_field(expr, Field.to_expression)

    def to_expanded_form(self, expr: Expr) -> Expr:
        """Return the normal form of `expr` with its numerator expanded."""
        return self._convert_through_field(expr, Field.to_expanded_expression)

    def _convert_through_field(self, expr: Expr, build_expression: Callable[[Field, Product], Expr]) -> Expr:
        if not expr.args or is_undefined(expr):
            return expr
        try:
            return S.NaN if is_undefined(self.normalize_atoms(expr)) else build_expression(*self.to_fraction(expr))
        except ZeroDivisionError:
            return S.NaN
        except ExpressionTooLargeError:
            return expr

    def find_factors(self, expr: Expr) -> tuple[Expr, list[tuple[Expr, int]]]:
        """Return a rational coefficient and pairs (base, exponent) whose product is `expr`."""
        try:
            field, product = self.to_fraction(expr)
        except ZeroDivisionError, ExpressionTooLargeError:
            return S.One, [(expr, 1)]
        powers = [(generator, n) for generator, n in zip(field.generators, product.monomial, strict=False) if n]
        powers += [(field.build_sum(factor), n) for factor, n in product.factors.items()]
        return to_rational(product.coefficient), powers

    def is_zero(self, expr: Expr) -> bool:
        """Return whether the normal form of `expr` is zero. False does not prove that `expr` is non-zero."""
        if not expr.args:
            return bool(expr == 0)
        with suppress(ZeroDivisionError, ExpressionTooLargeError):
            if not is_undefined(expr) and not is_undefined(self.normalize_atoms(expr)):
                _, (product,) = self.build_field([expr])
                if not product.coefficient:
                    return True
        # Products of φ, sin and cos satisfy further identities, which hold term by term for exponentials.
        normalized = self.normalize_atoms(expr)
        exponential_forms = {call: phi.to_sympy_form(call.args[0]) for call in find_nodes(expr, phi)}
        exponential_forms |= {call: call.rewrite(sp.exp) for call in find_nodes(normalized, (sp.sin, sp.cos))}
        if not exponential_forms:
            return False
        return sp.expand(self.to_normal_form(normalized.xreplace(exponential_forms)), deep=False) == 0

    def normalize_atoms(self, expr: Expr) -> Expr:
        """Return `expr` with each atom in canonical form, and the arithmetic between the atoms unchanged."""
        if not expr.args or hasattr(expr, "bound_symbols"):
            return expr
        if expr not in self._normalized_nodes:
            normalized = self._normalized_nodes[expr] = self._normalize_node(expr)
            self._normalized_nodes.setdefault(normalized, normalized)
        return self._normalized_nodes[expr]

    def _normalize_node(self, expr: Expr) -> Expr:
        if is_arithmetic_operation(expr):
            return rebuild_node(expr, map(self.normalize_atoms, expr.args))
        if expr.is_Pow:
            return self._normalize_power(expr.base, self.to_normal_form(expr.exp))
        function = type(expr)
        if function in REWRITE_RULES:
            return self.normalize_atoms(REWRITE_RULES[function](*expr.args))
        if function is sp.exp:
            return self._normalize_exponential(expr.args[0])
        if function is sp.log:
            return self._normalize_logarithm(expr.args[0])
        if function is Branch:
            switch, above, below = expr.args
            if (sign := self._prove_sign(switch)) is None:
                return rebuild_node(expr, map(self.to_normal_form, expr.args))
            return self.normalize_atoms(above if sign > 0 else below)
        if function in (sp.Abs, sp.sign, sp.Max, sp.Min, sp.Heaviside, sp.Piecewise):
            return self.normalize_atoms(to_branch_form(expr))
        if not isinstance(expr, sp.Function) or function in (sp.hyper, sp.meijerg, sp.re, sp.im):
            return expr
        needs_expansion = function in RECURRENCES or function in (sp.sin, sp.cos) or isinstance(expr, AppliedUndef)
        call = rebuild_node(expr, map(self.to_expanded_form if needs_expansion else self.to_normal_form, expr.args))
        return self._apply_identity(call) if type(call) is function else self.normalize_atoms(call)

    def _apply_identity(self, call: Expr) -> Expr:
        """Return the canonical form of a `call` whose arguments are normalised."""
        u = call.args[0]
        if isinstance(call, Phi) and not u.has(sp.I):
            sign = self._prove_sign(u)
            if sign == 1 or (sign is None and not u.could_extract_minus_sign()):
                return 1 - Phi(self.to_normal_form(-u))  # the smaller tail keeps its relative accuracy
        elif isinstance(call, sp.atan) and (angle := self._find_principal_angle(u)) is not None:
            return self.normalize_atoms(angle)
        elif isinstance(call, gammainc) and u.is_Rational and u.q <= 2 and 0 < u <= MAX_ELEMENTARY_GAMMA_SHAPE:
            x = call.args[1]
            base_shape = sp.Rational(1, u.q)
            base_value = 1 - sp.exp(-x) if base_shape == 1 else 2 * Phi(sp.sqrt(2 * x)) - 1
            return self.normalize_atoms(apply_recurrence(gammainc, (base_shape, x), base_value, int(u - base_shape)))
        return call

    def _find_principal_angle(self, tangent: Expr) -> Expr | None:
        """Return an angle in (−π/2, π/2) with that `tangent`, derived from one of its sines or cosines, or None."""
        for call in find_nodes(tangent, (sp.sin, sp.cos)):
            u = call.args[0]
            for angle in (u, -u, sp.pi / 2 - u, u - sp.pi / 2):
                is_principal = self._prove_sign(sp.pi / 2 - angle) == self._prove_sign(sp.pi / 2 + angle) == 1
                if is_principal and self.to_normal_form(tangent - sp.tan(angle)) == 0:
                    return angle
        return None

    def _find_positive_factors(self, expr: Expr) -> list[tuple[Expr, int]]:
        """Factor a positive `expr` into powers of positive bases. The factors of unknown sign form one base."""
        coefficient, powers = self.find_factors(expr)
        positive_powers, undecided_powers = [], []
        for base, n in powers:
            if sign := self._prove_sign(base):
                positive_powers.append((sign * base, n))
                coefficient *= sign ** (n % 2)
            else:
                undecided_powers.append((base, n))
        if len(undecided_powers) == 1 and undecided_powers[0][1] % 2:
            base, n = undecided_powers[0]
            positive_powers.append((sp.sign(coefficient) * base, n))
        elif undecided_powers or coefficient < 0:
            positive_powers.append((sp.sign(coefficient) * sp.Mul(*(base**n for base, n in undecided_powers)), 1))
        return [(abs(coefficient), 1), *positive_powers]

    def _normalize_power(self, base: Expr, exponent: Expr) -> Expr:
        """Return `base**exponent` with `exponent` distributed over the positive factors of `base`."""
        if exponent.is_Integer:
            return self.normalize_atoms(base) ** exponent
        if self.to_normal_form(base) == 0:
            return {1: S.Zero, -1: S.ComplexInfinity}.get(self._prove_sign(exponent) or 0, S.NaN)
        if base.has(sp.I):
            return base**exponent
        powers = []
        for factor, n in self._find_positive_factors(base):
            inner_base, inner_exponent = (factor, S.One) if factor.is_Rational else factor.as_base_exp()
            if inner_base is S.Exp1:
                powers.append(self._normalize_exponential(inner_exponent * n * exponent))
            elif inner_exponent.is_Integer:  # `inner_base` may be negative
                powers.append(factor ** self.to_expanded_form(n * exponent))
            else:
                powers.append(inner_base ** self.to_expanded_form(inner_exponent * n * exponent))
        return sp.Mul(*powers)

    def _normalize_exponential(self, exponent: Expr) -> Expr:
        """Return exp(exponent), after applying exp(c·log u) = uᶜ and exp(W(u)) = u/W(u) to each term."""
        remaining_terms, powers = [], []
        for term in sp.Add.make_args(self.to_expanded_form(exponent)):
            factors = sp.Mul.make_args(term)
            logarithms = [factor for factor in factors if isinstance(factor, sp.log)]
            lambert_w = next((factor for factor in factors if isinstance(factor, sp.LambertW)), None)
            if len(logarithms) == 1:
                powers.append(self._normalize_power(logarithms[0].args[0], term / logarithms[0]))
            elif lambert_w is not None and (multiple := term / lambert_w).is_Integer:
                powers.append((self.normalize_atoms(lambert_w.args[0]) / lambert_w) ** multiple)
            else:
                remaining_terms.append(term)
        return sp.Mul(sp.exp(sp.Add(*remaining_terms)), *powers)

    def _normalize_logarithm(self, argument: Expr) -> Expr:
        """Return log(argument) as a sum over the positive factors of `argument`."""
        if self.to_normal_form(argument) == 0:
            return S.ComplexInfinity
        terms = []
        for factor, n in self._find_positive_factors(argument):
            base, exponent = factor.as_base_exp()
            if factor.is_Rational:
                terms += [k * sp.log(prime) for prime, k in sp.factorrat(factor, limit=MAX_TRIAL_DIVISOR).items()]
            elif isinstance(factor, phi):
                terms.append(n * self.normalize_atoms(-(factor.args[0] ** 2) / 2 - sp.log(2 * sp.pi) / 2))
            elif isinstance(factor, sp.gamma):
                terms.append(n * sp.loggamma(factor.args[0]))
            elif exponent.is_Integer and base is not S.Exp1:
                terms.append(n * sp.log(factor))
            else:
                terms.append(n * exponent * sp.log(base))
        return sp.Add(*terms)

    def _eliminate_dependent_atoms(self, exprs: list[Expr]) -> list[Expr]:
        """Return `exprs` after applying the identities between atoms that occur together in them."""
        # The recurrences run twice, since those of `gammainc` and `betainc` introduce further gamma functions.
        for find_replacements in (
            self._find_recurrence_replacements,
            self._find_recurrence_replacements,
            self._find_gaussian_replacements,
            _find_cosine_replacements,
        ):
            atoms = list(dict.fromkeys(atom for expr in exprs for atom in _list_function_atoms(expr)))
            if replacements := find_replacements(atoms):
                exprs = [_replace_atoms(expr, replacements) for expr in exprs]
        return exprs

    def _find_recurrence_replacements(self, atoms: list[Expr]) -> dict[Expr, Expr]:
        """Express calls whose arguments differ by an integer through the lowest: Γ(a + 2) = a(a + 1)Γ(a)."""
        groups = defaultdict(list)
        for call in atoms:
            if type(call) in RECURRENCES:
                index = RECURRENCES[type(call)].argument_index
                shift, unshifted = call.args[index].as_coeff_Add(rational=True)
                other_args = call.args[:index] + call.args[index + 1 :]
                groups[type(call), unshifted, shift % 1, other_args].append((shift, call))
        replacements = {}
        for group in groups.values():
            min_shift, base_call = min(group, key=lambda pair: pair[0])
            for shift, call in group:
                if 0 < (step_count := int(shift - min_shift)) <= MAX_RECURRENCE_STEP_COUNT:
                    value = apply_recurrence(type(call), base_call.args, base_call, step_count)
                    replacements[call] = self.normalize_atoms(value)
        return replacements

    def _find_gaussian_replacements(self, atoms: list[Expr]) -> dict[Expr, Expr]:
        """Express exp(−u²/2) as √(2π) φ(u) if `atoms` contain φ(u) or Φ(u), or if u is a normal quantile."""
        exponentials = [atom for atom in atoms if isinstance(atom, sp.exp)]
        if not exponentials:
            return {}
        arguments = [atom.args[0] for atom in atoms if isinstance(atom, (phi, Phi)) and not atom.has(sp.I)]
        arguments += [quantile for exponential in exponentials for quantile in find_nodes(exponential, Phiinv)]
        arguments.sort(key=compute_sort_key)
        replacements = {}
        for exponential in exponentials:
            for u in arguments:
                if get_free_symbols(u) == get_free_symbols(exponential):
                    n = self.to_normal_form(-2 * exponential.exp / u**2)
                    if n.is_Integer and abs(n) <= MAX_GAUSSIAN_POWER:
                        replacements[exponential] = self.normalize_atoms((sp.sqrt(2 * sp.pi) * phi(u)) ** n)
        return replacements


def _find_cosine_replacements(atoms: list[Expr]) -> dict[Expr, Expr]:
    """Express cos²u as 1 − sin²u if `atoms` contain sin u."""
    cosines = [atom for atom in atoms if isinstance(atom, sp.cos) and sp.sin(atom.args[0]) in atoms]
    return {cosine**2: 1 - sp.sin(cosine.args[0]) ** 2 for cosine in cosines}


@lru_cache(maxsize=65536)
def _list_function_atoms(expr: Expr) -> tuple[Expr, ...]:
    """Return the outermost atoms of `expr` that contain a function call."""
    if is_arithmetic_operation(expr):
        return tuple(dict.fromkeys(atom for arg in expr.args for atom in _list_function_atoms(arg)))
    return (expr,) if find_nodes(expr, sp.Function) else ()


def _replace_atoms(expr: Expr, replacements: dict[Expr, Expr]) -> Expr:
    """Apply `replacements` to `expr`, but not inside an atom."""
    if expr in replacements:
        return replacements[expr]
    if is_arithmetic_operation(expr) and _list_function_atoms(expr):
        return rebuild_node(expr, (_replace_atoms(arg, replacements) for arg in expr.args))
    return expr
