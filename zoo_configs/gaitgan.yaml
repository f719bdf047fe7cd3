summary: A GAN that turns a GEI to the side view, as a baseline
citation: GaitGAN, as compared in Tables 5-7 of the regional-coding paper
generator: true
input: {kind: silhouettes, height: 64, width: 64, upright: true}
architecture:  # the full width is 96, for both width and critic_width
  views: ["000", "018", "036", "054", "072", "090", "108", "126", "144", "162", "180"]
  side: "090"
  width: 24
  critic_width: 16

recipes:
  quick:
    objective: adversarial
    learning_rate: 0.0002
    schedule: cosine
    steps: 50
    epochs: 8
    frame_share: 0
    adversarial_weight: 0.1
    view_weight: 0.3
    identity_weight: 0.1
    cycle_weight: 10
    paired_weight: 50
  paper:
    objective: adversarial
    learning_rate: 0.0001
    steps: 1000
    epochs: 80
    frame_share: 0
    adversarial_weight: 1
    view_weight: 1
    identity_weight: 1
    cycle_weight: 10
    paired_weight: 0

search:
  learning_rate: [0.0002, 0.0001, 0.0005]
  adversarial_weight: [0.1, 1.0]
  paired_weight: [50.0, 10.0]

pretraining:
  people: 1680
  walks: 11
  frames: 13
  training:
    objective: adversarial
    learning_rate: 0.0003
    schedule: cosine
    warmup: 2
    epochs: 3
    frame_share: 0
    augment: true
    adversarial_weight: 0.03
    view_weight: 0.3
    identity_weight: 0.03
    cycle_weight: 2
    paired_weight: 50
