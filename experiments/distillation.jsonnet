// Distillation where labels are scarce: a tenth of Snips' training rows keep theirs, and the rest
// are unlabelled text. Train TEACHER first, as docs/results.md shows.
local snips = std.extVar('SLU_DATA') + '/snips';
local tenths(take) = { path: snips + '/train', folds: 10, take: take };
local student(name, settings) = {
  name: name,
  baseline: 'fast',
  config: (import '../training_config/fast.jsonnet') + {
    dataset_reader+: { type: 'slu_distilling', teacher: std.extVar('TEACHER') } + settings,
  },
};

{
  data: [{ name: 'a tenth of snips', path: snips, train: tenths([0]) }],
  seeds: [1],
  configs: [
    { config: 'fast' },
    student('altered copies', {}),
    student('unlabelled text', { unlabelled: tenths(std.range(1, 9)), copies: 0 }),
  ],
}
