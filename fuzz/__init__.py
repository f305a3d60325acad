"""Hunts for crashes and wrong code with random programs."""
