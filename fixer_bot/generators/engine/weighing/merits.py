"""What is known for and against a candidate that passes, and what each thing is worth.

A candidate's weight is its prior times `exp(sum of weight * merit)`. `python -m tools.engine.fit_decision`
fits the weights and writes `weights.json`.
"""

import json
import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path

WEIGHTS = Path(__file__).with_name("weights.json")


@dataclass(frozen=True)
class Merits:
    """Each is true or false, or a share from 0 to 1, unless it says otherwise."""

    # The edit
    at_the_raise: bool = False  # it edits the statement where the example's exception comes from
    invents_a_condition: bool = False
    # The example
    outputs_lost: float = 0  # of those that the issue shows in passing
    yes_or_no: bool = False
    no_value_to_check: bool = False  # the issue only asks that an exception go away
    silences: bool = False  # and the edit only keeps code from running
    # Its variations; `conduct.py` says more
    crashes_anew: bool = False
    new_crashes: float = 0
    leaves_crashes: bool = False
    crashes_left: float = 0
    other_changes: float = 0
    changes_elsewhere: float = 0
    variety_lost: float = 0  # a logarithm
    moves_the_bug: bool = False
    side_effect: bool = False
    switches_a_check_off: bool = False
    unasked_changes: bool = False  # of another sort than the example's; `removals.py` says more
    removes_code: bool = False
    removed_code_had_a_job: bool = False
    # The project's tests
    untested: float = 0  # 1 where none reaches the edit, 0 where dozens do
    tests_on_their_way: float = 0  # a logarithm
    diverts_a_test: bool = False
    strands_code: bool = False
    mends_red_tests: bool = False
    # The other candidates
    leaves_red_tests: bool = False
    leaves_twins: bool = False


@dataclass(frozen=True)
class Coincidence:
    """What speaks for the true fix being none of the candidates."""

    always: bool = True
    crowding: float = 0  # the logarithm of how many pass: the more do, the less a pass means
    checks_mended: float = 0  # the logarithm of how many the example has


@cache
def weights() -> dict[str, float]:
    fitted: dict[str, float] = json.loads(WEIGHTS.read_text())
    return fitted


def worth(signs: Merits | Coincidence) -> float:
    return math.exp(sum(weights()[name] * value for name, value in vars(signs).items()))
