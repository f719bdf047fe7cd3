"""Load a pretrained model, and find who a new walk is nearest to. Nothing is trained."""

import tempfile

import numpy as np

import gaitzoo

model = gaitzoo.load("stride")  # a plain keras.Model
print(f"{model.name}: {model.input_shape} -> {model.output_shape}")

with tempfile.TemporaryDirectory() as folder:
    # Each person walks twice. For your own walks, give embed their folders of frames.
    walks = gaitzoo.simulate(folder, people=5, conditions=["nm", "nm"], views=[90]).walks
    known, new = walks[0::2], walks[1::2]
    gallery, probes = gaitzoo.embed(known, "stride"), gaitzoo.embed(new, "stride")

for walk, probe in zip(new, probes, strict=True):
    distances = np.linalg.norm(gallery - probe, axis=-1).mean(axis=-1)
    print(f"{walk.name} is nearest to {known[distances.argmin()].subject}")
