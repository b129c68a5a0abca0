// Rasa's embedding intent classifier: n-grams and intent names, embedded in one space.
(import 'base.libsonnet') + {
  dataset_reader+: { token_indexers: { ngrams: { type: 'ngrams', min_count: 2, tf_idf: true } } },
  model: {
    type: 'starspace',
    head: { text_layers: [256, 128], embedding_dim: 20, dropout: 0.2, input_dropout: 0.3, loss: 'softmax' },
  },
  data_loader+: {
    order: 'balanced',
    batch_size: 64,
    batch_growth: 20,
    max_batch_size: 256,
    epoch_size: { factor: 130, exponent: 0.5 },
  },
  trainer+: {
    num_epochs: 12,
    validation_metric: '+intent_accuracy',
    optimizer+: { lr: 0.005, weight_decay: 0.002 },
    learning_rate_scheduler: { type: 'warmup_decay', warmup: 0.03 },
  },
}
