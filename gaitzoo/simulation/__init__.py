"""Seeded 3-D walkers that give silhouettes, keypoints and videos."""
