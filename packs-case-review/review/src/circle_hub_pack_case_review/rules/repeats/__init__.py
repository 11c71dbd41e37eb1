"""The rules that compare one case with another."""
