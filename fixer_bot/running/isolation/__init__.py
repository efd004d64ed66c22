"""Confining foreign code."""
