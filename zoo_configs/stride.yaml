summary: The zoo's own compact model, and the default for embedding
citation: gaitzoo
input: {kind: phases, height: 64, width: 44, channels: 3, upright: true}
architecture: {width: 48, dim: 128}

recipes:
  quick:
    objective: contrastive
    temperature: 0.05
    learning_rate: 0.0003
    batch_size: 64
    steps: 16
    epochs: 40
    patience: 5
    augment: true

search:
  learning_rate: [0.0003, 0.0001, 0.001]
  batch_size: [64, 32]
  weight_decay: [0.0, 0.05]

pretraining:
  people: 19200
  training:
    objective: contrastive
    temperature: 0.05
    learning_rate: 0.003
    schedule: cosine
    weight_decay: 0.05
    batch_size: 96
    epochs: 9
    augment: true
    precision: bfloat16
