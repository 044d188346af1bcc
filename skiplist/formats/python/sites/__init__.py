"""Skips in test code: decorators, marks on parameters, and rows."""
