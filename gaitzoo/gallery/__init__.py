"""Enrolled people in one SQLite file, and naming a walk as one of them or as unknown."""
