"""The two rates of Rinaldo's lecture, and those of van de Geer's sections 8, 9 and 12."""

import numpy as np

from symm import rates

print("24.1.1, a series with T terms")
series_radius = rates.critical_radius("delta*sqrt(T/n)")
series_balance = rates.balance(f"c/T^(2*alpha) + {series_radius.rate}", "T")
print(series_radius, series_balance, sep="\n")
assert series_balance.check(rate="(σ²/n)^(2α/(2α + 1))")

print("\n24.1.2, s columns out of d")
sparse_radius = rates.critical_radius("delta*sqrt(s*log(e*d/s)/n)")
print(sparse_radius)
print("For an orthogonal design with d = 100, s = 5 and n = 1000:")
print(rates.simulated_radius(np.eye(1000)[:, :100], sparsity=5, seed=0))
assert sparse_radius.check(rate="σ² s log(e d/s)/n")

print("\nLemma 8.2")
for name, entropy in {"parametric": "p*log(3*delta/u)", "Sobolev": "A*u^(-1/s)", "monotone": "A/u"}.items():
    print(f"  {name}: δₙ² ≍ {rates.from_entropy(entropy).rate}")

print("\nSection 9, the classical penalty", rates.balance("lam^2*I^2 + c/(n*lam)", "lam"), sep="\n")
print("\nTheorem 12.1", rates.from_entropy("u^(-rho)", margin="kappa"), sep="\n")
print("\nSection 12", rates.classification("x ~ Uniform(0, 1); y ~ Bernoulli(x)"), sep="\n")
