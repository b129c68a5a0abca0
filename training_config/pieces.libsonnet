// Adds the frozen word-piece table of a Hugging Face encoder to a model's word vectors.
function(name) {
  dataset_reader+: { token_indexers+: { pieces: { type: 'word_pieces', pretrained_model: name } } },
  data_loader+: { similar_words: 0.06 },
  model+: {
    embedder+: {
      token_embedders+: {
        pieces: {
          type: 'piece_table',
          pretrained_model: name,
          dropout: 0.35,
          hidden_dim: 256,
          projection_dim: 96,
          output_std: 0.7,
        },
      },
    },
  },
}
