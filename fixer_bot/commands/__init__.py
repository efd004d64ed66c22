"""One whole run each, from options to result, named for its command."""
