"""Regression cases that a model drafts from a defect, and the Hub checks."""
