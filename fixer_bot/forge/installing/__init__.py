"""How a CI job installs a project: which Python, which installer, and what the tests need besides."""
