"""The zoo's own Keras layers. Importing this package registers them all."""

from gaitzoo.layers import attention, frames, fusion, mirror, parts, regions, response, views

__all__ = ["attention", "frames", "fusion", "mirror", "parts", "regions", "response", "views"]
