"""The examples and exercises of van de Geer's sections 2 to 4 that can be computed."""

import numpy as np

from symm import empirical

rng = np.random.default_rng(0)

print("Subsets that half-planes cut out of 1 to 7 points:")
point_sets = ({"x": rng.normal(size=n), "y": rng.normal(size=n)} for n in range(1, 8))
print([empirical.count_subsets("a*x + b*y > c", "a, b, c", points) for points in point_sets])

print("\nExercise 1.1, rectangles with sides parallel to the axes")
rectangles = ("a <= x <= b and c <= y <= d", "a, b, c, d")
print(empirical.vc_dimension(*rectangles), empirical.uniform_limits(*rectangles), sep="\n")

print("\nExercise 1.2: monotone functions shatter the points (i, 2i), so they are not VC")
step_function = " + ".join(f"h{i}*ind(x >= {i})" for i in range(6))
heights = [f"h{i}" for i in range(6)]
height_bounds = [f"{height} >= 0" for height in heights]
points = {"x": range(6), "t": range(2, 14, 2)}
subset_count = empirical.count_subsets(f"{step_function} >= t", heights, points, assume=height_bounds)
print(subset_count, "subsets of 6 points")
assert subset_count == 2**6

print("\nExercise 1.3, sums of two exponentials")
unit_bounds = [f"0 <= {name} <= 1" for name in "abcdx"]
print(empirical.uniform_limits("a*exp(b*x) + c*exp(d*x)", "a, b, c, d", assume=unit_bounds))

print("\nExercise 1.4, sections: two half-planes and a disc")
section = "a*x + b*y > c and d*x + f*y > g and (x - p)^2 + (y - q)^2 <= r^2"
print(empirical.uniform_limits(section, list("abcdfgpqr")))

print("\nExercise 2: functions with slopes of at most 1 shatter the points (i/4, 0), so they are not VC")
linear_spline = " + ".join(f"s{i}*clip(x - {i}/4, 0, 1/4)" for i in range(3))
slopes = ["s0", "s1", "s2"]
slope_bounds = [f"|{slope}| <= 1" for slope in slopes]
points = {"x": [0, 0.25, 0.5, 0.75]}
subset_count = empirical.count_subsets(f"a + {linear_spline} >= 0", ["a", *slopes], points, assume=slope_bounds)
print(subset_count, "subsets of 4 points")
assert subset_count == 2**4

print("\nSection 4.3, Donsker's theorem")
print("The covariance for s < t:", empirical.bridge_covariance(["x <= s", "x <= t"], "x ~ F", assume="s < t")[0, 1])
simulation = empirical.paths("x <= t", "t", "x ~ Normal(0, 1)", n=500, reps=2000, seed=0)
print(simulation)
assert simulation.agrees
