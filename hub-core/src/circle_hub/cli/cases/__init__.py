"""The commands of testers and their CI jobs."""
