// Slot-Gated without slot attention: the gate acts on each word's own state.
(import 'slot_gated.jsonnet') + {
  model+: { slot_attention: null },
}
