"""Finding an issue's example."""
