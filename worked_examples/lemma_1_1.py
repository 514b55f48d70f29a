"""Lemma 1.1 of van de Geer's Part 2. Writes lemma_1_1.tex and lemma_1_1.png."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import sympy as sp

import symm

CANDIDATE = "C/lam*cosh(x/lam) + Integral(y(u)*sinh((u - x)/lam), (u, 0, x))/lam"
INTEGRAL_TERM = "Integral(Y(u)*sinh((1 - u)/lam), (u, 0, 1))/lam"
PRINTED_CONSTANT = f"Y(1) - {INTEGRAL_TERM}/sinh(1/lam)"
CORRECTED_CONSTANT = f"(Y(1) + {INTEGRAL_TERM})/sinh(1/lam)"
LATEX_PREAMBLE = "\\documentclass{article}\n\\usepackage{amsmath,amssymb}\n"


def evaluate_candidate(constant, grid):
    """Return the candidate with C = `constant` on `grid`, for y = 1 and λ = 1/5. The minimiser is then 1."""
    f = symm.parse(CANDIDATE).subs("C", symm.parse(constant)).subs("lam", sp.Rational(1, 5))
    f = f.replace(sp.Function("y"), lambda u: sp.S.One).replace(sp.Function("Y"), lambda u: u)
    return np.broadcast_to(sp.lambdify(sp.Symbol("x"), f.doit())(grid), grid.shape)


problem = symm.variational("(y(x) - f(x))^2 + lam^2*f'(x)^2")
verdicts = {
    "The printed constant": problem.verify(CANDIDATE, C=PRINTED_CONSTANT),
    "The constant left open": problem.verify(CANDIDATE),
    "The corrected constant": problem.verify(CANDIDATE, C=CORRECTED_CONSTANT),
}
sections = {"The problem": problem} | verdicts
for title, result in sections.items():
    print(title, result, sep="\n", end="\n\n")
assert [verdict.status for verdict in verdicts.values()] == ["incorrect", "correct", "correct"]

body = "\n\n".join(f"\\subsection*{{{title}}}\n{result.latex()}" for title, result in sections.items())
Path("lemma_1_1.tex").write_text(f"{LATEX_PREAMBLE}\\begin{{document}}\n{body}\n\\end{{document}}\n", encoding="utf-8")

grid = np.linspace(0, 1, 200)
for label, constant in [("printed constant", PRINTED_CONSTANT), ("corrected constant", CORRECTED_CONSTANT)]:
    values = evaluate_candidate(constant, grid)
    print(f"With the {label}, y = 1 and λ = 1/5 give f(1) = {values[-1]:.2f}.")
    plt.semilogy(grid, values, label=label)
plt.gca().set(xlabel="x", ylabel="f(x)", title="Lemma 1.1 for y = 1 and λ = 1/5")
plt.legend()
plt.savefig("lemma_1_1.png")
