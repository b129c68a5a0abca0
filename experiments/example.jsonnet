// A small experiment that runs offline in seconds. docs/experiments.md explains every key.
{
  data: ['fixtures/tiny'],
  seeds: [1, 2],
  configs: [
    { config: 'keyword', seeds: [1] },
    { config: 'svc', grid: { 'dataset_reader.token_indexers.ngrams.max_words': [1, 2] } },
    { config: 'slot_gated', name: 'slot_gated, 2 epochs', overrides: { 'trainer.num_epochs': 2 } },
  ],
  baseline: 'svc',
}
