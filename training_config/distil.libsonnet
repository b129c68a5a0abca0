// Add to a preset to make it the student of `teacher`, an archive or an export.
function(teacher, unlabelled=null, copies=1) {
  dataset_reader+: { type: 'slu_distilling', teacher: teacher, unlabelled: unlabelled, copies: copies },
  validation_dataset_reader: super.dataset_reader,
}
