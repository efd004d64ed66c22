"""Finding credentials in text, and keeping them out of what is shown."""
