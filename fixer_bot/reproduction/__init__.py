"""Running an issue's example on the base, and settling what a fix must make it do."""
