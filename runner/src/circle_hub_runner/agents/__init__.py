"""The kinds of agent, and which ones a review uses."""

from .choice import Agent, Pair, choose
from .launch import TOKEN_VARIABLE, WHOLE, Setting, Usage

__all__ = ["TOKEN_VARIABLE", "WHOLE", "Agent", "Pair", "Setting", "Usage", "choose"]
