// Slot-Gated whose final state also queries the intents' names, encoded once by a frozen BERT.
(import 'slot_gated.jsonnet') + {
  model+: { intent_list: { pretrained_model: 'google-bert/bert-base-uncased' } },
  data_loader+: { batch_size: 32 },
  trainer+: { num_epochs: 40 },
}
