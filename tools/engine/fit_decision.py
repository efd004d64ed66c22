"""Fit what each merit of a candidate is worth, and write `weighing/weights.json`.

    python -m tools.engine.fit_decision SAVED_FOLDER [--check]

Each case that `tools.engine.record` saved is a choice between its solutions and "none of them". The fit puts
as much chance as it can on the right choices. There are few cases for so many weights, so each is also held
towards a first guess, and moves only as far as the cases push it.

It prints what each threshold would write, with every package judged by weights that were fitted without it.
"""

import argparse
import json
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fixer_bot.generators.engine.weighing.decision import UNTRIED
from fixer_bot.generators.engine.weighing.merits import WEIGHTS, Coincidence

Array = NDArray[np.float64]

FIRST_GUESS = {
    "at_the_raise": 0.0,
    "invents_a_condition": 0.0,
    "outputs_lost": -1.6,
    "yes_or_no": -0.7,
    "no_value_to_check": -0.5,
    "silences": -1.8,
    "crashes_anew": -0.7,
    "new_crashes": -8.0,
    "leaves_crashes": -0.9,
    "crashes_left": -4.0,
    "other_changes": -1.0,
    "changes_elsewhere": -2.0,
    "variety_lost": -2.0,
    "moves_the_bug": -2.0,
    "side_effect": -3.0,
    "switches_a_check_off": -2.3,
    "unasked_changes": 0.0,
    "removes_code": 0.0,
    "removed_code_had_a_job": -1.0,
    "untested": -0.7,
    "tests_on_their_way": 0.15,
    "diverts_a_test": -0.5,
    "strands_code": -0.9,
    "mends_red_tests": 1.4,
    "leaves_red_tests": -2.3,
    "leaves_twins": -2.3,
    "always": -5.3,
    "crowding": 0.6,
    "checks_mended": -0.3,
}
_NAMES = list(FIRST_GUESS)
_GUESS = np.array(list(FIRST_GUESS.values()))
# How far from its guess a weight is expected to lie. Those that multiply a logarithm act several times over.
# Twice these spreads predicted other packages' cases less well.
_SPREAD = np.array([0.1 if name in ("crowding", "tests_on_their_way") else 0.35 for name in _NAMES])
_STEPS = 150
_STEP = 0.1
_THRESHOLDS = (0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9)


def _row(signs: dict[str, float]) -> Array:
    return np.array([float(signs.get(name, 0)) for name in _NAMES])


@dataclass(frozen=True)
class Choice:
    """One saved case."""

    package: str
    solutions: list[list[dict[str, Any]]]
    untried: float
    checks: int

    @property
    def none_of_them(self) -> Array:
        crowding = math.log(sum(map(len, self.solutions)))
        return _row(vars(Coincidence(crowding=crowding, checks_mended=math.log(self.checks))))

    def slope(self, weights: Array) -> Array:
        """Of the logarithm of the chance that is put on the right options."""
        leaders = [solution[0] for solution in self.solutions]
        rows = np.array([*(_row(leader["merits"]) for leader in leaders), self.none_of_them])
        mass = np.exp(rows @ weights) * [*(leader["prior"] for leader in leaders), 1]
        right = [leader["is_right"] for leader in leaders]
        right_mass = mass * [*right, not any(right)]
        return np.asarray((right_mass / right_mass.sum() - mass / mass.sum()) @ rows)

    def verdict(self, weights: Array) -> tuple[float, bool]:
        """The leader's share, as `Standing.share_of` has it, or 0 in doubt; and whether it is right."""

        def weight(survivor: dict[str, Any]) -> float:
            return float(survivor["prior"] * np.exp(_row(survivor["merits"]) @ weights))

        solutions = [sorted(solution, key=weight, reverse=True) for solution in self.solutions]
        leading = max(solutions, key=lambda solution: weight(solution[0]))
        best = next((survivor for survivor in leading if not survivor["doubt"]), None)
        if best is None or any(survivor["merits"]["removed_code_had_a_job"] for survivor in leading):
            return 0, False
        found = sum(weight(solution[0]) for solution in solutions)
        share = weight(leading[0]) / (found + np.exp(self.none_of_them @ weights) + UNTRIED * self.untried)
        return share, best["is_right"]


def fitted(choices: Sequence[Choice]) -> Array:
    weights = _GUESS.copy()
    for _ in range(_STEPS):
        slope = sum(choice.slope(weights) for choice in choices) - (weights - _GUESS) / _SPREAD**2
        weights += _STEP * _SPREAD**2 * slope
    return weights


def _print_table(title: str, verdicts: Sequence[tuple[float, bool]]) -> None:
    cells = []
    for threshold in _THRESHOLDS:
        written = Counter(is_right for share, is_right in verdicts if share >= threshold)
        cells.append(f"{written[True]:>4}/{written[False]:<2}")
    print(f"{title:28}{''.join(cells)}")


def read_choices(folder: Path) -> list[Choice]:
    cases = {file.stem: json.loads(file.read_text()) for file in sorted(folder.glob("*.json"))}
    return [
        Choice(name.partition("-")[0], case["solutions"], case["untried"], case["checks"])
        for name, case in cases.items()
        if case["solutions"]
    ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("saved", type=Path, help="the folder that tools.engine.record filled")
    parser.add_argument("--check", action="store_true", help="print the table, and write nothing")
    args = parser.parse_args()
    choices = read_choices(args.saved)
    weights = fitted(choices)
    apart = []
    for package in {choice.package for choice in choices}:
        without = fitted([choice for choice in choices if choice.package != package])
        apart += [choice.verdict(without) for choice in choices if choice.package == package]
    print(f"{len(choices)} cases have a survivor. Right/wrong patches written, by the share that is needed:")
    print(" " * 28 + "".join(f"{threshold:>6} " for threshold in _THRESHOLDS))
    _print_table("the first guess", [choice.verdict(_GUESS) for choice in choices])
    _print_table("fitted on all", [choice.verdict(weights) for choice in choices])
    _print_table("fitted on other packages", apart)
    if not args.check:
        rounded = {name: round(float(weight), 2) for name, weight in zip(_NAMES, weights, strict=True)}
        WEIGHTS.write_text(json.dumps(rounded, indent=2) + "\n")


if __name__ == "__main__":
    main()
