// Each training example is a keyword. Set `lowercase` to false for case to matter.
(import 'fit_once.libsonnet') + {
  dataset_reader+: { lowercase: true, token_indexers: { keywords: { type: 'keywords' } } },
  model: { type: 'keyword' },
}
