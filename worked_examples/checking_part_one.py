"""The formulas of van de Geer's Part 1, checked as they are printed."""

import symm

huber = symm.derive(symm.losses.huber("k"), "x ~ F", assume="k > 0")
median = symm.derive("abs(x - theta)", "x ~ F")
logistic = symm.derive(symm.likelihood("x ~ Logistic(theta, 1)"))
CENTRAL_MASS = "(F(k + θ₀) - F(-k + θ₀))"

claims = [
    ("Huber's V", huber, {"V": f"2{CENTRAL_MASS}"}),
    ("Huber's influence function", huber, {"influence": f"max(-k, min(k, x - θ₀))/{CENTRAL_MASS}"}),
    ("The median's variance", median, {"variance": "1/(4 f(θ₀)²)"}),
    ("The median's influence function", median, {"influence": "-1/f(θ₀) if x <= θ₀ else 1/f(θ₀)"}),
    ("The same with the factor 1/2", median, {"influence": "sgn(x - θ₀)/(2 f(θ₀))"}),
    ("The logistic likelihood's variance", logistic, {"variance": "3"}),
]
for title, estimator, claim in claims:
    print(title, estimator.check(**claim), sep=": ", end="\n\n")
