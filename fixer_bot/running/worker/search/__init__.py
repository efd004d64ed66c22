"""The repair engine's side of the worker."""
