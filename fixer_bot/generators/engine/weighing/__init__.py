"""Step four of a repair: choosing among the edits that work, or refusing to."""
