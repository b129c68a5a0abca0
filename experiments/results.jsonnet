// Every accuracy figure in docs/results.md and docs/presets.md. SLU_DATA names the folder that
// holds the data sets; docs/results.md says where they come from.
local root = std.extVar('SLU_DATA');
local joint = ['snips', 'atis'];
local intents = ['banking77', 'clinc150'];
local tenShot = [name + ' 10-shot' for name in intents];
local once(config, data) = { config: config, data: data, seeds: [1] };

// With and without the intent-list query: its paper's batch size and plain Adam, but fewer epochs.
local plainAdam(epochs) =
  (import '../training_config/base.libsonnet').trainer { num_epochs: epochs, patience: 15, grad_norm: 5 };
local query(name, preset, data, epochs) = [
  {
    config: preset,
    name: name + (if on then ', query' else ', no query'),
    data: [data],
    overrides: { trainer: plainAdam(epochs) } + (if on then {} else { 'model.intent_list': null }),
    baseline: if on then name + ', no query' else null,
  }
  for on in [false, true]
];

local fast = import '../training_config/fast.jsonnet';
local without(part) = fast {
  dataset_reader+: { token_indexers+: { [part]:: null } },
  model+: { embedder+: { token_embedders+: { [part]:: null } } },
};
local ablation(name, overrides, config='fast', data=['snips']) =
  once(config, data) + { name: 'fast, ' + name, overrides: overrides, baseline: 'fast' };

local published(name, source, data, scores) = { name: name, source: source, data: data, scores: scores };
local all(intent, slots, frame) = { intent_accuracy: intent, slot_f1: slots, frame_accuracy: frame };

{
  data: [root + '/' + name for name in joint + intents + ['mixatis', 'cais']] + [
    { name: name + ' 10-shot', path: root + '/' + name, train: root + '/' + name + '/train_10' }
    for name in intents
  ],
  seeds: [1, 2, 3],
  configs: [
    once('slot_gated', joint + [tenShot[0]]),
    once('slot_gated_intent_attention', ['atis', tenShot[0]]),
    once('slot_gated_dense', joint + [tenShot[0]]),
    once('slot_gated_glove', ['atis', tenShot[0]]),
    once('intent_list', ['atis', tenShot[0]]),
    once('intent_list_intent_attention', ['atis', tenShot[0]]),
  ] + [once(preset, intents + tenShot) for preset in ['keyword', 'svc', 'word_vector_svm', 'starspace']] + [
    once('few_shot', tenShot),
    { config: 'fast', data: joint + ['mixatis'] },
    once('fast', intents + tenShot + ['cais']),
    once('fast_offline', joint + [tenShot[0]]) + { baseline: 'fast' },
    once('fast_multilingual', ['cais', tenShot[0]]),
    { config: 'accurate', data: joint },
    ablation('four epochs', { 'trainer.num_epochs': 4 }, data=joint),
    ablation('no phrasing model', { 'model.phrasing_weight': 0 }, data=joint),
    ablation('no similar words', { 'data_loader.similar_words': 0 }, data=joint),
    ablation('no characters', {}, without('characters')),
    ablation('no tables of training values', { 'dataset_reader.token_indexers.gazetteer.min_slot_count': 0 }, data=joint),
    ablation('no shared tag parts', { 'model.share_tag_parts': false }, data=joint),
    ablation('no borrowed values', { 'data_loader.borrow_values': 0 }, data=joint),
    ablation('no revisiting', { 'data_loader.revisit_mistakes': 0 }, data=joint),
    ablation('no slot swapping', { 'data_loader.swap_slots': 0 }),
    ablation('no invented values', { 'data_loader.invent_values': 0 }),
    ablation('no gate', { 'model.gate': null }, data=joint),
    ablation('no slot attention', { 'model.slot_attention': null }),
    ablation('slots blind to the intent', { 'model.slots_read_intent': false }),
    ablation('no CRF', { 'model.decoder': { type: 'softmax', sum_words: true } }),
    ablation('learned transitions', { 'model.decoder.learn_transitions': true }),
    ablation('weight averaging', { 'trainer.moving_average': { decay: 0.995 } }),
  ] + std.flattenArrays([
    query(form[0], form[1], run[0], run[1])
    for form in [['full attention', 'intent_list'], ['intent attention', 'intent_list_intent_attention']]
    for run in [['atis', 25], ['snips', 10]]
  ]) + [
    once('slot_gated_glove', ['atis']) + {
      name: 'GloVe, ' + combine + ' of characters',
      overrides: {
        'model.embedder.token_embedders.tokens.pretrained_file': root + '/glove/glove.6B.50d.excerpt.txt',
        'model.embedder.token_embedders.tokens.combine': combine,
      },
    }
    for combine in ['sum', 'mean']
  ],
  published: [
    published('slot_gated', 'Goo et al. 2018', 'atis', all(0.936, 0.948, 0.822)),
    published('slot_gated', 'Goo et al. 2018', 'snips', all(0.970, 0.888, 0.755)),
    published('slot_gated_dense', 'the Keras form', 'snips', { intent_accuracy: 0.970, slot_f1: 0.859 }),
    published('JointBERT + CRF', 'published', 'snips', { frame_accuracy: 0.936 }),
    published('JointBERT + CRF', 'published', 'atis', { frame_accuracy: 0.886 }),
    published('DCA-Net', 'published', 'snips', { frame_accuracy: 0.903 }),
    published('DCA-Net', 'published', 'atis', { frame_accuracy: 0.874 }),
    published('GL-GIN', 'published', 'mixatis', { frame_accuracy: 0.436 }),
  ],
}
