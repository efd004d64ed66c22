"""What a model can do in a conversation, as native calls or as tags in plain text."""
