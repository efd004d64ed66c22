"""Runs under the project's interpreter: standard library only, Python 3.8, relative imports."""
