// What every preset shares.
{
  train_data_path: 'fixtures/assistant/train',
  validation_data_path: 'fixtures/assistant/valid',
  datasets_for_vocab_creation: ['train'],
  dataset_reader: { type: 'slu' },
  vocabulary: { type: 'slu' },
  evaluation: { type: 'slu' },
  data_loader: { type: 'slu', shuffle: true },
  validation_data_loader: { type: 'slu', batch_size: 128 },
  trainer: {
    type: 'slu',
    validation_metric: '+frame_accuracy',
    optimizer: { type: 'fused_adam' },
    checkpointer: { type: 'slu' },
    callbacks: [{ type: 'score_line' }],
    enable_default_callbacks: false,
    run_confidence_checks: false,
  },
}
