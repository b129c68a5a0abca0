// A fine-tuned encoder under the gate and the CRF. Any Hugging Face encoder can take its place.
local encoder = 'sentence-transformers/all-mpnet-base-v2';

(import 'base.libsonnet') + {
  dataset_reader+: {
    token_indexers: {
      context: { type: 'pieces_in_context', pretrained_model: encoder },
      gazetteer: { type: 'gazetteer' },
    },
  },
  vocabulary+: { phrasing: true },
  model: {
    type: 'slot_gated',
    embedder: {
      token_embedders: {
        context: { type: 'transformer', pretrained_model: encoder },
        gazetteer: { type: 'gazetteer' },
      },
    },
    encoder: { type: 'pass_through' },
    intent_attention: { type: 'max' },
    intent_head: { sets: true },
    slot_attention: { type: 'dot_product', hidden_dim: 32 },
    gate: { type: 'scalar', normalise: true },
    slots_read_intent: true,
    share_tag_parts: true,
    decoder: { type: 'crf' },
    encoder_dropout: 0.1,
  },
  data_loader+: {
    batch_size: 32,
    epoch_size: { factor: 160, exponent: 0.4 },
    swap_slots: 0.4,
    borrow_values: 0.8,
    revisit_mistakes: 30,
  },
  trainer+: {
    num_epochs: 10,
    tolerance: 2,
    grad_norm: 5.0,
    optimizer+: {
      lr: 0.002,
      weight_decay: 0.01,
      parameter_groups: [[['token_embedder_context'], { lr: 0.0001 }]],
    },
    learning_rate_scheduler: { type: 'warmup_decay' },
  },
}
