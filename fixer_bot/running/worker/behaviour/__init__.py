"""Catching calls as they happen, and making them again with other arguments."""
