"""Generators of programs. Those that are run have no undefined behaviour."""
