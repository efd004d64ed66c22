"""A score says what was shown."""

from itertools import pairwise

from fixer_bot.results import Finding, Proof, Review, Verdict

PROOF = (Proof("own-test", "test_it"),)
WARNINGS = tuple(Finding("lint/E501", "warning", "a.py", line, "too long") for line in range(1, 50))
FAULT = (Finding("types/arg-type", "error", "a.py", 1, "wrong"),)
HOLD = (Finding("tests/cannot-run", "warning", None, None, "no test ran", needs_approval=True),)


def test_a_proven_patch_outranks_a_reviewed_one_however_many_warnings_it_has():
    best_first = [
        Verdict(proof=PROOF),
        Verdict(WARNINGS, proof=PROOF),
        Verdict(),
        Verdict(WARNINGS),
        Verdict(HOLD, ran="error"),
        Verdict(FAULT, proof=PROOF),
        Verdict(FAULT),
    ]
    scores = [Review((verdict,)).score for verdict in best_first]
    assert all(better > worse for better, worse in pairwise(scores)), scores
    assert (scores[0], scores[-1] > 0) == (1, True)
