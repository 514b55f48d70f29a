"""The global searches of one problem, each at another sampled value of the constants."""

from dataclasses import replace

from symm._algebra.facts import Facts
from symm._distributions.example_laws import substitute_example_laws
from symm._identification.global_search import GlobalSearch
from symm._identification.numeric_mean import NumericMean
from symm._problem.problem import Problem

_MODERATE_POINT_COUNT = 4  # later searches include extreme values of the constants


class SearchCache:
    """Creates each search on first use. An unspecified law is replaced with an example."""

    def __init__(self, search_class: type[GlobalSearch], problem: Problem, facts: Facts) -> None:
        self._search_class = search_class
        self._problem = problem
        self._facts = facts
        self._searches: dict[int, GlobalSearch] = {}

    def get_search(self, index: int = 0) -> GlobalSearch:
        """Return the search at the admissible value of the constants that has the number `index`."""
        if index not in self._searches:
            problem = replace(self._problem, observation=substitute_example_laws(self._problem.observation))
            include_extremes = index >= _MODERATE_POINT_COUNT
            point = self._facts.sample_points(problem.constants, index + 1, include_extremes=include_extremes)[-1]
            constant_values = {symbol: value for symbol, value in point.items() if symbol in problem.constants}
            self._searches[index] = self._search_class(NumericMean(problem, self._facts, constant_values))
        return self._searches[index]

    def with_facts(self, facts: Facts) -> SearchCache:
        """Return an empty cache whose constants are sampled under `facts`."""
        return SearchCache(self._search_class, self._problem, facts)
