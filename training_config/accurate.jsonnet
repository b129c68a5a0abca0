// A fine-tuned encoder under the gate and the CRF. Any Hugging Face encoder can take its place.
local encoder = 'google-bert/bert-base-uncased';

(import 'base.libsonnet') + {
  dataset_reader+: {
    token_indexers: {
      context: { type: 'pieces_in_context', pretrained_model: encoder },
      gazetteer: { type: 'gazetteer' },
    },
  },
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
    slot_attention: { type: 'dot_product', hidden_dim: 128 },
    gate: { type: 'scalar' },
    slots_read_intent: true,
    decoder: { type: 'crf', learn_transitions: false },
    encoder_dropout: 0.1,
  },
  data_loader+: { batch_size: 32, epoch_size: { factor: 290, exponent: 0.4 }, swap_slots: 0.4 },
  trainer+: {
    num_epochs: 3,
    grad_norm: 5.0,
    optimizer+: {
      lr: 0.001,
      weight_decay: 0.01,
      parameter_groups: [[['token_embedder_context'], { lr: 0.00008 }]],
    },
    learning_rate_scheduler: { type: 'warmup_decay' },
  },
}
