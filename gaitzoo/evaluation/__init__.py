"""Distances, gallery/probe protocols and scores."""
