summary: GaitSet, which takes a walk as a set of silhouettes
citation: GaitSet, as used in section 2.4 of the regional-coding paper
input: {kind: silhouettes, height: 64, width: 44, upright: true, window: 300}

recipes:
  quick:
    objective: triplet
    learning_rate: 0.0001
    batch_size: 16
    walks_per_person: 2
    frames: 10
    epochs: 20
    patience: 3
    augment: true
  paper:
    objective: triplet
    margin: 0.2
    learning_rate: 0.0001
    schedule: step
    batch_size: 128
    walks_per_person: 16
    frames: 30
    steps: 1000
    epochs: 80
    patience: 80

search:
  learning_rate: [0.0001, 0.00003, 0.0003]
  margin: [0.2, 0.4]
  mining: [all, hard]

pretraining:
  people: 2400
  frames: 11
  training:
    objective: triplet
    learning_rate: 0.0005
    schedule: cosine
    batch_size: 32
    frames: 4
    epochs: 4
    augment: true
    precision: bfloat16
