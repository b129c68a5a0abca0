// The intent-list query, on Slot-Gated without slot attention.
(import 'intent_list.jsonnet') + {
  model+: { slot_attention: null },
}
