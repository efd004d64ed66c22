"""Language models behind one small interface. A provider's SDK is imported only when it is named."""

from fixer_bot.models.chat import Call, Message, Reply, Tool
from fixer_bot.models.model import Model, connect

__all__ = ["Call", "Message", "Model", "Reply", "Tool", "connect"]
