import pickle

import numpy as np
import pandas as pd
import pytest
from support import TEST_DIRECTORY, load_cases, parametrize_cases

import symm
from symm import fit, losses

HUBER = losses.huber(1.345)
VALUES = 5 + np.random.default_rng(0).standard_t(3, 200)
VALUES.flags.writeable = False


@parametrize_cases(load_cases("fits"))
def test_fit_matches_reference(case):
    table = pd.read_csv(TEST_DIRECTORY / "data" / case["file"])
    result = fit(case["loss"], table, case["params"], assume=case.get("assume", ()))
    assert result.objective == pytest.approx(case["objective"], rel=1e-9)
    for name in ("estimate", "stderr"):
        if case[name] is not None:  # a reference has none where it is not unique or not defined
            np.testing.assert_allclose(getattr(result, name), case[name], rtol=1e-6)


def test_pickle_preserves_influence_and_delta_method():
    result = pickle.loads(pickle.dumps(fit(losses.squared(), VALUES)))
    np.testing.assert_allclose(result.influence[:, 0], VALUES - VALUES.mean())
    logarithm = pickle.loads(pickle.dumps(result.transform("log(theta)")))
    assert logarithm.stderr[0] == pytest.approx(VALUES.std() / VALUES.mean() / 200**0.5)
    np.testing.assert_allclose(logarithm.influence[:, 0], VALUES / VALUES.mean() - 1)


def test_pickle_preserves_vectors_and_weights():
    X, weights = np.c_[np.ones(200), np.arange(200)], 1 + np.arange(200) % 3
    result = fit(symm.equations("x*(y - dot(x, beta))"), {"x": X, "y": VALUES}, "beta", weights=weights)
    restored = pickle.loads(pickle.dumps(result))
    bread = np.linalg.inv(X.T * weights @ X)
    scores = X.T * weights * (VALUES - X @ bread @ (X.T * weights @ VALUES))
    np.testing.assert_allclose(restored.covariance, bread @ scores @ scores.T @ bread, rtol=1e-6)
    assert np.isnan(restored.objective)


def test_weights_match_huber_formula():
    result = fit(HUBER, VALUES)
    np.testing.assert_allclose(result.weights, np.minimum(1, 1.345 / np.abs(VALUES - result.estimate)))


def test_source_runs_as_module():
    source = fit(losses.huber(1), VALUES).source()
    namespace = {}
    exec(source, namespace)
    assert "def slopes(" in source
    np.testing.assert_allclose(namespace["loss"](np.array([-3, 0.5]))[0], [5, 0.25])


def test_report_has_table_and_objective():
    result = fit("(x - theta)^2", [1, 1, 5, 5])
    assert "tabular" in result.latex()
    assert "There are 4 rows. The mean loss is 4" in result.summary()
    assert "loss" not in fit(symm.equations("x - theta"), [1, 1, 5, 5]).summary()


def test_report_omits_zeros_of_sparse_fit():
    result = fit("(y - dot(x, beta))^2", {"x": np.eye(30), "y": 9 * np.eye(30)[4]}, "beta", penalty="abs(beta)/10")
    text = " ".join(result.summary().split())
    assert "The other coefficients are 0." in text
    assert text.endswith("7.5")


def test_start_accepts_mapping():
    equations = symm.equations(["a^2 - x", "b - x"])
    np.testing.assert_allclose(fit(equations, [3, 5], "a, b", start={"b": 0, "a": -1}).estimate, [-2, 4])


def test_derived_fit_applies_target():
    derivation = symm.derive("(z - theta)^2", "z ~ Exponential(1)").transform("1/theta")
    assert derivation.fit([1, 2, 3]).estimate == pytest.approx([0.5])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"at": {"c": 1, "k": 2}}, "`k` is not a constant"),
        ({"at": {"c": "a"}}, "finite real numbers, but c is a"),
        ({"at": {"c": 1}, "start": [1, 2]}, "`start` needs 1 values.* has 2"),
    ],
)
def test_fit_rejects_invalid_option(options, message):
    with pytest.raises(symm.ModelError, match=message):
        fit("(x - c*theta)^2", [1, 2], **options)


@pytest.mark.parametrize(
    ("call_method", "error_class", "message"),
    [
        (lambda result: result.confint(95), symm.ModelError, "`level` must be a probability"),
        (lambda result: result.transform("theta + c"), symm.ModelError, "c is not one of the parameters theta"),
        (lambda result: result.transform("2*theta").transform("1"), symm.ModelError, "already transformed"),
        (lambda result: result.transform("(theta - 3)^2"), symm.IrregularError, "delta method does not apply"),
        (lambda result: result.transform("log(-theta)"), symm.IrregularError, "delta method does not apply"),
    ],
)
def test_method_rejects_invalid_argument(call_method, error_class, message):
    with pytest.raises(error_class, match=message):
        call_method(fit("abs(x - theta)", [1, 3, 4]))
