// MITIE's method: averaged pretrained word vectors and a hashed bag of words, into a multiclass SVM.
local vectors = 'sentence-transformers/all-MiniLM-L6-v2';

(import 'fit_once.libsonnet') + {
  dataset_reader+: {
    token_indexers: {
      pieces: { type: 'word_pieces', pretrained_model: vectors },
      ngrams: { type: 'ngrams', max_characters: 0, buckets: 16384, tf_idf: true },
    },
  },
  model: {
    type: 'svc',
    vectors: {
      pieces: { type: 'mean', embedder: { type: 'piece_table', pretrained_model: vectors } },
      ngrams: { type: 'bag' },
    },
    multi_class: 'crammer_singer',
    c: [1],
  },
}
