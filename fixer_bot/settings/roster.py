"""Every built-in reviewer, and what is special about each."""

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
    # It runs the project's own commands, which go in the sandbox once a generator has had a hand in the code.
    runs_commands: bool = False
    # It is kinder to a person, so `review --fix` asks it again about the generator's step alone.
    minds_the_author: bool = False
    # It is asked about that step even under `--only`, since a suppression would pass whoever was named.
    always_guards: bool = False
    # The one mend of its findings is to undo the edit, which `review --fix` never does to a person's work.
    mended_by_undoing: bool = False
    # The flag that names its model.
    flag: str = ""
    # It is started before the others, which wait until its tool is running.
    slow: bool = False


# In the order of a report. "lint" is the class `Lint` in `reviewers/lint`, with rules in `rules/lint.toml`.
ROSTER = {
    "secrets": Traits(checks_generated=True, finds_secrets=True, minds_the_author=True),
    "scope": Traits(guards_generators=True, mended_by_undoing=True),
    "signatures": Traits(),
    "types": Traits(follows_callers=True, slow=True),
    "lint": Traits(),
    "tests": Traits(runs_code=True, differences=("expectation-changed", "output-changed")),
    "behaviour": Traits(
        runs_code=True,
        differences=("new-crash", "result-changed", "parameter-ignored", "argument-changed", "untested-line"),
    ),
    "integrity": Traits(guards_generators=True, minds_the_author=True, always_guards=True),
    "policy": Traits(checks_generated=True, guards_generators=True, runs_commands=True),
    "critic": Traits(guards_generators=True, asks_model=True, flag="--critic"),
    "independent": Traits(runs_code=True, asks_model=True, flag="--tester"),
}


def traits_of(reviewer: str) -> Traits:
    return ROSTER.get(reviewer, Traits())
