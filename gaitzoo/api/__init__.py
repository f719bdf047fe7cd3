"""The public calls. Each imports Keras only once its arguments have been checked."""
