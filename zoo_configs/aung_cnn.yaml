summary: A narrow VGG-11
citation: Aung and Pluempitiwiriyawej (2020), as described in section 2.2 of the VGG16-MLP paper
reconstructed: true
input: {kind: gei, height: 128, width: 128}
architecture: {widths: [16, 32, 64, 128, 128], units: 512, dropout: 0.0}

recipes:
  quick:
    learning_rate: 0.0003
    patience: 6
  paper:
    optimizer: sgd
    learning_rate: 0.01
    steps: 1

search:
  batch_size: [32, 64]
  dropout: [0.0, 0.3, 0.5]
  learning_rate: [0.0003, 0.0001, 0.001]

pretraining:
  people: 2040
  frames: 17
  last_layer: pool5
  training:
    objective: contrastive
    temperature: 0.05
    learning_rate: 0.001
    schedule: cosine
    weight_decay: 0.05
    batch_size: 64
    epochs: 3
    augment: true
    precision: bfloat16
