"""Named laws as examples of unspecified ones. They suggest a result, which is then proved in general."""

import sympy as sp

from symm._distributions.model import Model
from symm._distributions.unspecified import UnspecifiedLaw
from symm._notation.statements import LawCall, Statement


def substitute_example_laws(model: Model) -> Model:
    """Return `model` with each unspecified law replaced by a named one that has its stated properties."""

    def substitute_law(law: LawCall) -> LawCall:
        if law.name == "Mixture":
            return law._replace(args=tuple((weight, substitute_law(component)) for weight, component in law.args))
        return _create_example_law(model.unspecified_laws[law.name]) if law.name in model.unspecified_laws else law

    if not model.unspecified_laws:
        return model
    statements = (
        Statement(name, substitute_law(value) if isinstance(value, LawCall) else value)
        for name, value in model.statements
    )
    return Model(tuple(statements))


def _create_example_law(law: UnspecifiedLaw) -> LawCall:
    sd = sp.sqrt(law.get_stated_value("var") or 1)
    mean, median = law.get_stated_value("mean", "symmetric"), law.get_stated_value("median", "symmetric")
    if mean is not None and median is not None:
        return LawCall("Normal", (mean, sd))
    # Gumbel's law is skewed, so it suggests no symmetry that was not stated.
    scale = sd * sp.sqrt(6) / sp.pi
    if mean is not None:
        return LawCall("Gumbel", (scale, mean - sp.EulerGamma * scale))
    return LawCall("Gumbel", (scale, (median or 0) + scale * sp.log(sp.log(2))))
