"""Step three of a repair: trying edits on the example and the tests."""
