"""Running foreign code: the example of an issue, and the tests of a project."""
