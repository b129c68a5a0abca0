// A Slot-Gated model's gate values and attention for one sentence: a column for each word.

function drawExplanation({ tokens, gate, intent_attention: intent, slot_attention: slots }) {
  const row = (name, cells, kind = "") =>
    html("tr", { class: kind }, html("th", { scope: "row" }, name), cells);
  const weights = (values) => values.map((weight, n) => html("td", {
    class: "weight",
    title: `${tokens[n]}: ${weight.toFixed(2)}`,
    vars: { heat: weight },
  }, weight >= 0.05 && weight.toFixed(2)));
  // A gate has no bounds and may be negative, so its bars are scaled to the sentence.
  const tallest = gate && (Math.max(...gate.map(Math.abs)) || 1);
  const bar = (value) => html("td", {},
    html("i", { class: value < 0 ? "negative" : "", vars: { heat: Math.abs(value) / tallest } }),
    value.toFixed(2));
  return html("div", { class: "explanation" }, html("table", {},
    gate && row("Slot gate", gate.map(bar), "gate"),
    row("", tokens.map((token) => html("th", { scope: "col" }, token))),
    intent && row("Intent attention", weights(intent), "intent-attention"),
    slots && row("Slot attention of", html("td", { colspan: tokens.length }), "divider"),
    slots?.map((values, n) => row(tokens[n], weights(values), "slot-attention"))));
}
