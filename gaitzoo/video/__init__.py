"""From a video to its walkers' silhouettes and keypoints."""
