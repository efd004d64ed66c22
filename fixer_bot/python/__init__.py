"""What is known of a Python project without running it."""
