// For a few examples an intent: a support-vector classifier on a frozen sentence encoder.
local encoder = 'sentence-transformers/all-MiniLM-L12-v2';

(import 'svc.jsonnet') + {
  dataset_reader+: {
    token_indexers+: { context: { type: 'pieces_in_context', pretrained_model: encoder } },
  },
  model+: {
    vectors: {
      context: { type: 'mean', embedder: { type: 'transformer', pretrained_model: encoder } },
      ngrams: { type: 'bag', scale: 0.5 },
    },
  },
}
