"""Fitting the repair engine on real fixes. `docs/benchmarks/repair.md` gives the steps in order."""
