"""Losses, samplers and the fitting loop."""
