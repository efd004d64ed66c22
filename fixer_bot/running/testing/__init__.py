"""Finding a project's tests and running them as the project does."""
