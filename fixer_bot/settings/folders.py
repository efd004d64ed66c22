"""Moved to `folders.py`."""

from fixer_bot.folders import cache_folder, shipped, temporary_folder, user_settings_file

__all__ = ["cache_folder", "shipped", "temporary_folder", "user_settings_file"]
