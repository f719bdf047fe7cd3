"""Fine-tune VGG16-MLP on a folder of walks: python fine_tune.py [FOLDER [RUN]]

The folder holds person/walk/frames.png. Without one, simulated people stand in.
"""

import sys
import tempfile

import gaitzoo

with tempfile.TemporaryDirectory() as scratch:
    if len(sys.argv) > 1:
        data = gaitzoo.load_dataset(sys.argv[1])
    else:
        data = gaitzoo.simulate(scratch, people=4, conditions=["nm"] * 5, views=[90])

    run = gaitzoo.train("vgg16_mlp", data, out=sys.argv[2] if len(sys.argv) > 2 else "runs/mine")
    print(f"Test accuracy on {data.label}: {run.test_accuracy} %; see {run.report}")

    for walk in data:
        if walk.name in run.results["walks"]["test"]:
            result = run.predict(walk)
            print(f"{walk.name}: {result['name']} ({result['probability']:.0%})")
