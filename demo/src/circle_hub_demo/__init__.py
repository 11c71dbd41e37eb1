"""A real Hub in a scratch directory, and scripted agents that talk to it over MCP."""

from .agent import Agent, connect
from .scratch import ScratchHub

__all__ = ["Agent", "ScratchHub", "connect"]
