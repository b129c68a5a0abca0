// Slot-Gated over pretrained word vectors. The bundled file is only a sample, so that the preset
// runs as it is: name your own, such as '(glove.6B.zip)#glove.6B.100d.txt', and its width.
local vectors = std.strReplace(std.thisFile, 'slot_gated_glove.jsonnet', 'sample_vectors.txt');

(import 'slot_gated.jsonnet') + {
  dataset_reader+: { token_indexers: { tokens: { type: 'words' } } },
  model+: {
    embedder: {
      token_embedders: {
        tokens: { type: 'glove_embedding', pretrained_file: vectors, embedding_dim: 50, combine: 'sum' },
      },
    },
  },
}
