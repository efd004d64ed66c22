"""Measuring a model with no key: a server on loopback saves each request, and waits for its reply."""
