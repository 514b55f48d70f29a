"""The reference cases: values, refusals, typesetting, and that printed formulas parse back."""

import numpy as np
import pytest
from support import (
    assert_same_formula,
    derive_case,
    evaluate_entries,
    load_cases,
    measure_overfull_width,
    parametrize_cases,
    requires_latex,
)

import symm
from symm._report.printers.latex import LatexPrinter
from symm._report.printers.text import format_text

DERIVATIONS = load_cases("derivations")
REGULAR_DERIVATIONS = [case for case in DERIVATIONS if "irregular" not in case]


def assert_close(actual, expected):
    expected = np.ravel(expected).astype(float)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-10 * (np.abs(expected).max() or 1))


def assert_matches_reference(derivation, reference, constant_values):
    for name in ("theta0", "V", "J", "variance"):
        assert_close(evaluate_entries(getattr(derivation, name), **constant_values), reference[name])
    influence = reference["influence"][0]
    assert_close(evaluate_entries(derivation.influence, **constant_values, **influence["obs"]), influence["value"])


@parametrize_cases(REGULAR_DERIVATIONS + load_cases("grid"))
def test_derivation_matches_reference_values(case):
    derivation, reference = derive_case(case), case["points"][0]
    assert derivation.closed_form or not case["closed_form"]
    assert_matches_reference(derivation.at(**reference["at"]), reference, {})
    if derivation.closed_form:
        assert_matches_reference(derivation, reference, reference["at"])


@parametrize_cases([case for case in DERIVATIONS if "irregular" in case])
def test_irregular_problem_is_refused(case):
    with pytest.raises(symm.IrregularError) as error:
        derive_case(case)
    assert error.value.reason in [case["irregular"], *case.get("also", [])]


@requires_latex
@parametrize_cases(REGULAR_DERIVATIONS)
def test_latex_compiles_and_formulas_parse_back(case, tmp_path):
    derivation = derive_case(case)
    assert measure_overfull_width(derivation.latex(document=True), tmp_path) <= 20
    quantities = ("psi", "influence", "variance") if derivation.closed_form else ("psi",)
    for formula in (getattr(derivation, name) for name in quantities):
        for text in (format_text(formula), LatexPrinter()(formula)):
            if (parsed := symm.parse(text)) != formula:
                assert_same_formula(parsed, formula, derivation.assumptions, point_count=4)


@parametrize_cases(load_cases("answers"))
def test_typed_answer_gets_reference_verdict(case):
    if case.get("ambiguous"):
        with pytest.raises(symm.NotationError, match="ambiguous"):
            symm.check(case["claim"], case["truth"], assume=case["assume"])
    else:
        verdict = symm.check(case["claim"], case["truth"], assume=case["assume"])
        assert verdict.status == ("correct" if case["equal"] else "incorrect")
        assert verdict.rounded or not (case["equal"] and case.get("rounded"))
