// Slot-Gated with full attention, as in Goo et al. (2018).
(import 'base.libsonnet') + {
  dataset_reader+: { token_indexers: { tokens: { type: 'words', merge_digits: true } } },
  model: {
    type: 'slot_gated',
    embedder: { token_embedders: { tokens: { type: 'embedding', embedding_dim: 64 } } },
    encoder: { type: 'bilstm', hidden_size: 64 },
    intent_attention: { type: 'additive' },
    slot_attention: { type: 'additive' },
    gate: { type: 'scalar' },
    embedding_dropout: 0.5,
    encoder_dropout: 0.5,
  },
  data_loader+: { batch_size: 16 },
  trainer+: {
    num_epochs: 20,
    grad_norm: 5.0,
    // At Adam's default, constant rate, the slots are still underfitted after 20 epochs.
    optimizer+: { lr: 0.004 },
    learning_rate_scheduler: { type: 'warmup_decay', warmup: 0.02 },
  },
}
