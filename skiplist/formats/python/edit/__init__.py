"""Edits to a module, made on libcst's nodes."""
