"""Train a zoo model with plain Keras: compile, fit, save and load."""

import tempfile

import keras

import gaitzoo

with tempfile.TemporaryDirectory() as folder:
    data = gaitzoo.simulate(f"{folder}/walks", people=4, conditions=["nm"] * 5, views=[90])
    model = gaitzoo.load("stride", num_classes=len(data.subjects))
    train, validation, test = (
        data.batches(model, side) for side in ("train", "validation", "test")
    )

    model.compile(
        keras.optimizers.Adam(1e-3), "sparse_categorical_crossentropy", metrics=["accuracy"]
    )
    model.fit(train, validation_data=validation, epochs=10, verbose=2)
    model.save(f"{folder}/model.keras")

    # In a new process, import gaitzoo.layers first: it registers the zoo's own layers.
    reloaded = keras.saving.load_model(f"{folder}/model.keras")
    inputs, labels = test[0]
    for label, guess in zip(labels, reloaded.predict_on_batch(inputs).argmax(axis=1), strict=True):
        print(f"{data.subjects[label]} is taken for {data.subjects[guess]}")
