summary: VGG-16 on ImageNet weights, with a two-layer perceptron
citation: >-
  "VGG16-MLP: Gait Recognition with Fine-Tuned VGG-16 and Multilayer Perceptron"
input: {kind: gei, height: 128, width: 128}
architecture: {dropout: 0.3, slope: 0.3}
imagenet: true

recipes:
  quick:
    stages: [fc1, block5_conv1, block4_conv1, all]
    learning_rate: 0.001
    unfreeze_rate: 0.02
    patience: 4
  paper:
    learning_rate: 0.0001
    batch_size: 32
    steps: 1

# Table 3. The first values are the paper's best, from which one_at_a_time starts.
search:
  batch_size: [32, 64, 128]
  dropout: [0.3, 0.2, 0.4]
  learning_rate: [0.0001, 0.001, 0.01]
  optimizer: [adam, sgd]

pretraining:
  people: 2040
  frames: 17
  training:
    objective: contrastive
    temperature: 0.05
    stages: [block5_conv3]
    learning_rate: 0.0005
    schedule: cosine
    weight_decay: 0.1
    dropout: 0.1
    batch_size: 96
    epochs: 6
    precision: bfloat16
