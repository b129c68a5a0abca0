// For models that are fitted in one go.
(import 'base.libsonnet') + {
  data_loader+: { batch_size: 128 },
  trainer: { type: 'fit_once' },
}
