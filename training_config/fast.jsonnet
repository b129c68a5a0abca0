// The recommended preset: a BiLSTM-CRF that also looks words up in MiniLM's embedding table.
(import 'fast_offline.jsonnet') + (import 'pieces.libsonnet')('sentence-transformers/all-MiniLM-L6-v2')
