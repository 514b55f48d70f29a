"""Six estimators of location under five laws. Writes paper_table.tex."""

from pathlib import Path

import symm
from symm import losses

estimators = {
    "Mean": losses.squared(),
    "Median": losses.absolute(),
    "Huber (1.345)": losses.huber(1.345),
    "Tukey (4.685)": losses.tukey(4.685),
    "10% trimmed": symm.trimmed_mean(0.1),
    "Hodges–Lehmann": "abs((x1 + x2)/2 - theta)",
}
laws = {
    "Normal": "Normal(0, 1)",
    "Logistic": "Logistic(0, 1)",
    "Laplace": "Laplace(0, 1)",
    "Mixture": "0.9 N(0, 1) + 0.1 N(0, 3^2)",
    "Cauchy": "Cauchy(0, 1)",
}
table = symm.compare(estimators, laws, digits=3)
print(table)
Path("paper_table.tex").write_text(table.latex(document=True), encoding="utf-8")
