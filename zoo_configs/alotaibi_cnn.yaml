summary: A tiny CNN with one-to-one convolutions
citation: Alotaibi and Mahmood (2017), as described in section 2.2 of the VGG16-MLP paper
input: {kind: gei, height: 128, width: 128}
architecture: {dropout: 0.0}

recipes:
  quick:
    learning_rate: 0.01
    patience: 6
  paper:
    optimizer: sgd
    learning_rate: 0.01
    steps: 1

search:
  batch_size: [32, 64]
  dropout: [0.0, 0.3, 0.5]
  learning_rate: [0.01, 0.001, 0.003]

pretraining:
  people: 2040
  frames: 17
  training:
    objective: contrastive
    temperature: 0.05
    learning_rate: 0.005
    schedule: cosine
    weight_decay: 0.05
    batch_size: 64
    epochs: 3
    augment: true
    precision: bfloat16
