"""Defects and requirements against case documents, and the quality of the cases."""
