"""Generators of executable programs that have no undefined behaviour."""
