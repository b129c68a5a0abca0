// The widely used Keras form of Slot-Gated: wider, with ReLU layers before both outputs.
(import 'base.libsonnet') + {
  dataset_reader+: { token_indexers: { tokens: { type: 'words' } } },
  model: {
    type: 'slot_gated',
    embedder: { token_embedders: { tokens: { type: 'embedding', embedding_dim: 200 } } },
    encoder: { type: 'bilstm', hidden_size: 128, final_state: 'cell' },
    intent_attention: { type: 'tanh' },
    intent_head: { hidden_dim: 256 },
    slot_attention: { type: 'dot_product' },
    gate: { type: 'scalar' },
    gate_reads_final_state: false,
    slot_hidden_dim: 256,
    channel_dropout: 0.1,
    embedding_dropout: 0.1,
    slot_dropout: 0.2,
    intent_loss_weight: 0.5,
  },
  data_loader+: { batch_size: 64 },
  trainer+: {
    num_epochs: 40,
    patience: 8,
    // torch halves the rate once more epochs than this have passed without gain.
    learning_rate_scheduler: { type: 'reduce_on_plateau', factor: 0.5, patience: 3 },
  },
}
