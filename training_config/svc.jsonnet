// A linear support-vector classifier on word and character n-grams. It downloads nothing.
(import 'fit_once.libsonnet') + {
  dataset_reader+: {
    token_indexers: { ngrams: { type: 'ngrams', max_words: 2, min_count: 2, tf_idf: true } },
  },
  model: { type: 'svc', vectors: { ngrams: { type: 'bag' } }, c: [1, 2, 5, 10, 20, 100] },
}
