"""The test of replicated estimates against their derived normal limit."""

from statistics import NormalDist

import numpy as np

from symm._estimation.simulation.summary import ReplicateSummary
from symm._numerics.numpy_eval import Array

MIN_SOLVED_PER_FAILURE = 100
# The asymptotics of the sample quartiles of a standard normal law
NORMAL_IQR = 1.34898
NORMAL_IQR_DEVIATION = 1.5735
NORMAL_MEDIAN_VARIANCE = np.pi / 2


def is_consistent_with_limit(summary: ReplicateSummary, level: float) -> bool:
    """Return whether few fits have failed, and no test of centre or spread rejects at the family-wise `level`."""
    if summary.failure_count > len(summary.scaled_errors) / MIN_SOLVED_PER_FAILURE:
        return False
    z_scores = _compute_quartile_scores(summary) if summary.plan.has_heavy_tails else _compute_moment_scores(summary)
    critical_value = -NormalDist().inv_cdf(level / 2 / len(z_scores))  # two-sided, with Bonferroni's correction
    return bool((np.abs(z_scores) <= critical_value).all())


def _compute_moment_scores(summary: ReplicateSummary) -> Array:
    """Return the z-scores of the means and of the distinct entries of the covariance matrix."""
    errors, variance = summary.scaled_errors, summary.plan.variance
    deviations = np.sqrt(variance.diagonal())
    normal_error = np.sqrt((np.outer(deviations, deviations) ** 2 + variance**2) / len(errors))
    covariance_scores = (summary.covariance.value - variance) / np.maximum(
        summary.covariance.standard_error, normal_error
    )
    mean_scores = errors.mean(0) * np.sqrt(len(errors)) / deviations
    return np.concatenate([mean_scores, covariance_scores[np.triu_indices(len(variance))]])


def _compute_quartile_scores(summary: ReplicateSummary) -> Array:
    """Return the z-scores of the medians and the interquartile ranges, which need no fourth moment."""
    standardized_errors = summary.scaled_errors / np.sqrt(summary.plan.variance.diagonal())
    count = len(standardized_errors)
    lower, median, upper = np.quantile(standardized_errors, [0.25, 0.5, 0.75], axis=0)
    median_scores = median * np.sqrt(count / NORMAL_MEDIAN_VARIANCE)
    return np.concatenate([median_scores, (upper - lower - NORMAL_IQR) * np.sqrt(count) / NORMAL_IQR_DEVIATION])
