"""All SQL on runs."""
