"""Reviewed cases, compiled by a model into a workbook that the Hub runs on a device."""
