"""Every built-in reviewer, and what is special about each. Nothing else tests a reviewer's name."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Traits:
    """How the panel treats a reviewer. One that is not in the roster gets these defaults."""

    # Its findings count in generated and vendored files, which a person's review otherwise leaves out.
    checks_generated: bool = False
    # `exclude` quiets checkers. It is no place for a generator to hide an edit from this one.
    guards_generators: bool = False
    # It is given the files that are left out too, since a change there can break a file that is not.
    follows_callers: bool = False
    # It runs the project's code, so it needs `Context.runner`, and no file is left out of its review.
    runs_code: bool = False
    # It needs a model, and is asked last, only about what the others pass.
    asks_model: bool = False
    # A finding or a crash of its own means that the scratch trees may hold a secret.
    finds_secrets: bool = False
    # Its rules that report a result which differs before and after the change. Reports list them apart.
    differences: tuple[str, ...] = ()
    # It is started before the others.
    slow: bool = False


# In the order of a report. "lint" is the class `Lint` in `reviewers/lint`, with rules in `rules/lint.toml`.
ROSTER = {
    "secrets": Traits(checks_generated=True, finds_secrets=True),
    "scope": Traits(guards_generators=True),
    "signatures": Traits(),
    "types": Traits(follows_callers=True, slow=True),
    "lint": Traits(),
    "tests": Traits(runs_code=True, differences=("expectation-changed", "output-changed")),
    "behaviour": Traits(
        runs_code=True,
        differences=("new-crash", "result-changed", "parameter-ignored", "argument-changed", "untested-line"),
    ),
    "integrity": Traits(guards_generators=True),
    "policy": Traits(checks_generated=True, guards_generators=True),
    "critic": Traits(guards_generators=True, asks_model=True),
    "independent": Traits(runs_code=True, asks_model=True),
}


def traits_of(reviewer: str) -> Traits:
    return ROSTER.get(reviewer, Traits())
