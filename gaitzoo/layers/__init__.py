"""The zoo's own Keras layers. Import this package before `keras.saving.load_model`."""

from gaitzoo.layers import attention, frames, fusion, mirror, parts, regions, response, views

__all__ = ["attention", "frames", "fusion", "mirror", "parts", "regions", "response", "views"]
