"""The import surface of the package."""

import inspect
import pkgutil
import subprocess
import sys

import pytest

import symm

PUBLIC_MODULES = [symm, symm.losses, symm.penalties, symm.rates, symm.empirical]
PUBLIC_FUNCTIONS = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in PUBLIC_MODULES
    for name in module.__all__
    if inspect.isfunction(getattr(module, name))
}


def test_only_documented_modules_are_public():
    names = {module.name for module in pkgutil.walk_packages(symm.__path__, "symm.") if "._" not in module.name}
    assert names == {"symm.errors", "symm.losses", "symm.penalties", "symm.rates", "symm.empirical"}


@pytest.mark.parametrize("name", PUBLIC_FUNCTIONS)
def test_public_function_documents_parameters_result_and_example(name):
    function = PUBLIC_FUNCTIONS[name]
    sections = ["Returns", "Examples", *(["Parameters"] if inspect.signature(function).parameters else [])]
    assert [section for section in sections if f"{section}\n---" not in function.__doc__] == []


def test_plain_derivation_imports_no_optional_library():
    script = "import symm, sys; print(symm.derive('abs(x - theta)', 'Normal(0, 1)')); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()[-1].split()
    assert {"scipy", "matplotlib", "joblib", "tqdm"}.isdisjoint(modules)
