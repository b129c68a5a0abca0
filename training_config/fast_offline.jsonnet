// `fast` without its pretrained table: it downloads nothing.
(import 'base.libsonnet') + {
  dataset_reader+: {
    token_indexers: {
      tokens: { type: 'words' },
      characters: { type: 'spelling' },
      gazetteer: { type: 'gazetteer', min_slot_count: 1 },
    },
  },
  vocabulary+: { phrasing: true },
  model: {
    type: 'slot_gated',
    embedder: {
      token_embedders: {
        tokens: { type: 'embedding', embedding_dim: 32 },
        characters: { type: 'character_cnn', num_filters: 32 },
        gazetteer: { type: 'gazetteer', embedding_dim: 16, dropout: 0.5 },
      },
    },
    encoder: { type: 'bilstm', hidden_size: 96 },
    intent_attention: { type: 'max' },
    intent_head: { sets: true, dropout: 0.2 },
    slot_attention: { type: 'dot_product', hidden_dim: 32 },
    gate: { type: 'scalar', normalise: true },
    slots_read_intent: true,
    share_tag_parts: true,
    decoder: { type: 'crf', learn_transitions: false },
    embedding_dropout: 0.2,
    encoder_dropout: 0.2,
    intent_loss_weight: 2.5,
  },
  data_loader+: {
    batch_size: 64,
    epoch_size: { factor: 450, exponent: 0.4 },
    swap_slots: 0.6,
    invent_values: 0.7,
    borrow_values: 0.8,
    word_dropout: 1.0,
    blank_words: 0.3,
    revisit_mistakes: 30,
  },
  trainer+: {
    num_epochs: 10,
    tolerance: 2,
    grad_norm: 5.0,
    optimizer+: { lr: 0.006, betas: [0.9, 0.98], weight_decay: 0.2 },
    learning_rate_scheduler: { type: 'warmup_decay' },
  },
}
