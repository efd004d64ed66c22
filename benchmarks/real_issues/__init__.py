"""Real issues that run, with their maintainers' fixes and agents' right and wrong patches."""
