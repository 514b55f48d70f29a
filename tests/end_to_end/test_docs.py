"""The manual's examples and commands, and the worked examples."""

import doctest
import re
import runpy
import shlex

import pytest
from support import TEST_DIRECTORY, measure_overfull_width, requires_latex

import symm
from symm._cli.main import main

ROOT = TEST_DIRECTORY.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXPECTED_OUTPUT = {
    "location": ["normal law: pi/2", "Laplace law: 1/2", "tends to 0: pi/2"],
    "likelihoods": ["relative to the median: 4/3", "misspecified"],
    "unspecified_law": ["1/(4f(θ₀)²)", "1/(4f(0)²)"],
    "checking_part_one": ["influence function: Incorrect", "2 times the truth", "factor 1/2: Correct"],
    "lemma_1_1": ["f(1) = 228.63", "f(1) = 1.00"],
    "paper_table": ["1.047", "3.290", "∞"],
    "variance_reduction": ["37/45"],
    "vc_exercises": ["[2, 4, 8, 14, 22, 32, 44]", "dimension, is 5", "G = 2·exp(x)"],
    "rates_of_convergence": ["(σ²/n)^(2α/(2α + 1))", "n^(−κ/(ρ + 2κ − 1))"],
    "stacked_equations": ["(a + 1)/(2a²)"],
    "thresholding": ["Lemma 6.1"],
}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page_examples_commands_and_links_work(page):
    text = page.read_text(encoding="utf-8")
    examples = doctest.DocTestParser().get_doctest(text.replace("```", "\n"), {}, page.name, str(page), 0)
    assert not doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(examples).failed
    for command in re.findall(r"^\$ symm (.*)", text, re.M):
        assert main(shlex.split(command)) == 0
    for link in re.findall(r"\]\(([\w/.]+)[#)]", text):
        assert (page.parent / link).exists()


def test_reference_lists_every_public_name():
    text = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    assert [name for name in symm.__all__ if f"`{name}`" not in text] == []


def run_example(name, output_directory, monkeypatch):
    monkeypatch.chdir(output_directory)
    runpy.run_path(str(ROOT / "worked_examples" / f"{name}.py"))


@pytest.mark.parametrize("name", sorted(script.stem for script in (ROOT / "worked_examples").glob("*.py")))
def test_worked_example_prints_expected_output(name, tmp_path, monkeypatch, capsys):
    run_example(name, tmp_path, monkeypatch)
    output = capsys.readouterr().out
    assert [fragment for fragment in EXPECTED_OUTPUT[name] if fragment not in output] == []


@requires_latex
@pytest.mark.parametrize("name", ["lemma_1_1", "paper_table"])
def test_worked_example_compiles(name, tmp_path, monkeypatch):
    run_example(name, tmp_path, monkeypatch)
    assert measure_overfull_width((tmp_path / f"{name}.tex").read_text(encoding="utf-8"), tmp_path) <= 20
