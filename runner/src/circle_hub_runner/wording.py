"""This package's text for people."""

from circle_hub_contracts import Messages

MESSAGES = Messages("circle_hub_runner")
