"""What a project, a user and the flags ask for, and where fixer-bot's own files are."""
