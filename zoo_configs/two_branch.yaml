summary: GaitSet and the regional Transformer, fused by factorised bilinear pooling
citation: Section 2.5 of the regional-coding paper
input: {kind: both, height: 64, width: 44, upright: true, window: 300}
architecture: {fusion: bilinear, strip: 12, rank: 2, dim: 256, dropout: 0.1}
branches: [gaitset, regional_transformer]

recipes:
  quick:  # the branches stay frozen, and their features are cached
    objective: classify
    learning_rate: 0.0005
    batch_size: 32
    steps: 16
    epochs: 60
    patience: 8
    stages: [fusion]
  paper:  # it gives no recipe for the fused network; this is its rate for GaitSet
    objective: classify
    learning_rate: 0.0001
    batch_size: 16
    frames: 30

search:
  learning_rate: [0.0005, 0.0001, 0.002]
  dropout: [0.1, 0.3]

pretraining:
  people: 4800
  frames: 48
  variants: {fusion: [bilinear, concat, senet, fpn]}
  training:
    objective: contrastive
    learning_rate: 0.002
    schedule: cosine
    weight_decay: 0.05
    batch_size: 96
    epochs: 6
    stages: [fusion]
