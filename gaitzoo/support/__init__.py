"""Errors, files and progress bars: what every other package needs."""
