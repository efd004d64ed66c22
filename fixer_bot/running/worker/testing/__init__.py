"""What is loaded into the process that runs a project's tests, whichever runner that is."""
