"""`hook`: the gate on a coding agent that works in a person's own checkout."""
