// `fast` with a table that covers more than fifty languages.
(import 'fast_offline.jsonnet')
+ (import 'pieces.libsonnet')('sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2')
