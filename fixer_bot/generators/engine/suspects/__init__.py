"""Step one of a repair: where the fault may be."""
