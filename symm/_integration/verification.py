"""Verification of a closed form against quadrature."""

import numpy as np
import sympy as sp
from sympy import Expr
from sympy.core.function import AppliedUndef

from symm._algebra.facts import Facts
from symm._core.traversal import find_nodes, get_free_symbols
from symm._integration.quadrature import Operands, Quadrature, Series
from symm._numerics.mpmath_eval import NoNumericValueError, evaluate_precisely
from symm._numerics.numpy_eval import QUADRATURE_STEP, evaluate_array
from symm.errors import ConvergenceError

CANDIDATE_POINT_COUNT = 4
FIXED_RULE_TOLERANCE = 1e-7  # relative to the integral of the absolute value
ADAPTIVE_RULE_TOLERANCE = 1e-9  # relative to the integral
ADAPTIVE_RULE_DIGITS = 10


def verify_closed_form(
    closed_form: Expr, operands: Operands, node_class: type[Quadrature | Series], facts: Facts
) -> bool:
    """Return whether `closed_form` agrees with the integral or sum of `operands` at constants that satisfy `facts`.

    The fixed rule is tried first, and the adaptive rule only if that disagrees. A closed form that has no numeric
    value is accepted.
    """
    expr, z, lower, upper = operands
    symbols = get_free_symbols(sp.Tuple(closed_form, expr, lower, upper)) - {z}
    # Prefer large constants: small shapes give endpoint singularities and heavy tails, which the fixed rule misses.
    points = sorted(
        facts.sample_points(symbols, CANDIDATE_POINT_COUNT),
        key=lambda point: min((abs(point[symbol]) for symbol in symbols), default=0),
        reverse=True,
    )
    if not points or find_nodes(expr, AppliedUndef):
        return True
    try:
        for point, step in ((points[0], 1 / 12), (points[0], 1 / 60), (points[-1], 1 / 24)):
            point_with_step = point | {QUADRATURE_STEP: step}
            estimate, magnitude = node_class.apply_fixed_rule(operands, point_with_step)
            if np.abs(evaluate_array(closed_form, point_with_step) - estimate) <= FIXED_RULE_TOLERANCE * magnitude:
                return True
        precise_value = evaluate_precisely(closed_form, points[0], ADAPTIVE_RULE_DIGITS)
        if abs(precise_value - float(estimate)) <= FIXED_RULE_TOLERANCE * float(magnitude):
            return True
        reference = evaluate_precisely(node_class(expr, (z, lower, upper)), points[0], ADAPTIVE_RULE_DIGITS)
    except NoNumericValueError:
        return True
    except ConvergenceError:
        return False
    return bool(abs(precise_value - reference) <= ADAPTIVE_RULE_TOLERANCE * abs(reference))
