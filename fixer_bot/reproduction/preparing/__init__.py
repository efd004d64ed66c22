"""Adding to an example what its reporter had and didn't paste. All of it becomes steps like any other."""
