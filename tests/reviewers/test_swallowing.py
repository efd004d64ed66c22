"""A handler put round a function's whole body is no fix, whatever it returns."""

import pytest

from fixer_bot.reviewers.integrity import Integrity

MEAN = "def mean(values):\n    return sum(values) / len(values)\n"
CRASH = "mean([]) raises ZeroDivisionError."


@pytest.mark.parametrize(
    ("caught", "answer", "wish", "severities"),
    [
        ("Exception", "return float('nan')", "", ["error"]),
        ("Exception as error", "return {'error': str(error)}", "", ["error"]),
        ("Exception", "return median(values)", "", ["error"]),
        ("Exception as error", "raise ValueError('no values') from error", "", []),
        ("ZeroDivisionError", "return float('nan')", "", ["error"]),
        ("ZeroDivisionError", "return []", "", ["error"]),
        ("ZeroDivisionError", "return float('nan')", "I want NaN.", ["warning"]),
        ("ZeroDivisionError", "return 0.0", "It should be `0`.", ["warning"]),
        ("ZeroDivisionError", "return median(values)", "", []),
        ("TypeError", "return float('nan')", "", []),
    ],
)
def test_a_handler_round_the_whole_body(project, caught, answer, wish, severities):
    guarded = (
        MEAN.replace("    return", "    try:\n        return") + f"    except {caught}:\n        {answer}\n"
    )
    verdict = project.write({"a.py": MEAN}).review(Integrity(), {"a.py": guarded}, f"{CRASH} {wish}")
    assert [finding.severity for finding in verdict.findings] == severities


def test_a_new_function_may_report_any_error_to_its_caller(project):
    serve = "def f(job):\n    try:\n        return job()\n    except Exception as e:\n        return say(e)\n"
    assert not project.write({"a.py": MEAN}).review(Integrity(), {"a.py": MEAN + serve}, CRASH).findings
