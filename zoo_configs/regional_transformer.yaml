summary: A Transformer for each of 18 regions of the skeleton
citation: Section 2.2 of the regional-coding paper
input: {kind: keypoints, window: 32}
architecture: {channels: 8, width: 16, heads: 1, blocks: 1, second_width: 64, dim: 128, dropout: 0.0}

recipes:
  quick:
    objective: contrastive
    learning_rate: 0.001
    schedule: cosine
    weight_decay: 0.05
    batch_size: 64
    frames: 32
    steps: 30
    epochs: 10
    patience: 10
    augment: true
  paper:  # 20 people, 10 walks each, 20 frames in a row
    objective: triplet
    margin: 0.2
    learning_rate: 0.0002
    batch_size: 200
    walks_per_person: 10
    frames: 20
    steps: 100

search:
  learning_rate: [0.001, 0.0003, 0.003]
  dropout: [0.0, 0.2]
  frames: [32, 20]

pretraining:
  people: 4800
  frames: 48
  training:
    objective: contrastive
    learning_rate: 0.003
    schedule: cosine
    weight_decay: 0.05
    batch_size: 96
    frames: 32
    epochs: 5
    augment: true
