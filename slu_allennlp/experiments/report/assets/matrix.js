// The confusion matrix. Only cells that hold sentences are drawn, so its size hardly matters.

const INTENTS_AT_A_GLANCE = 20;
const CONFUSIONS_LISTED = 10;
const intentName = (intent) => intent || "(none)";

/** `confusions` holds [gold, predicted, count], the commonest first. `choose` takes a pair. */
function drawConfusions(confusions, choose) {
  const wrong = confusions.filter(([gold, predicted]) => gold !== predicted);
  byId("confusions").append(...wrong.slice(0, CONFUSIONS_LISTED).map(([gold, predicted, count]) =>
    html("li", {}, html("button", { onclick: () => choose(gold, predicted) },
      html("span", {}, gold, html("span", { class: "note" }, `→ ${intentName(predicted)}`)),
      html("b", { class: "bad" }, grouped(count))))));

  const intentsOf = (pairs) => [...new Set(pairs.flatMap(([gold, predicted]) => [gold, predicted]))];
  const all = intentsOf(confusions).sort((a, b) => a.localeCompare(b));
  if (all.length <= INTENTS_AT_A_GLANCE || !wrong.length) return drawMatrix(all, confusions, choose);
  // In order of first confusion, intents that are taken for each other come side by side.
  const worst = intentsOf(wrong).slice(0, INTENTS_AT_A_GLANCE);
  const views = [[`${worst.length} most confused`, worst], [`All ${all.length}`, all]];
  const show = (shown) => {
    byId("matrix-views").replaceChildren(...views.map(([name, intents]) =>
      toggle(intents === shown, () => show(intents), {}, name)));
    drawMatrix(shown, confusions, choose);
  };
  show(worst);
}

function drawMatrix(intents, confusions, choose) {
  const place = new Map(intents.map((intent, n) => [intent, n]));
  const [totals, elsewhere] = [new Map(), new Map()];
  const add = (counts, key, count) => counts.set(key, (counts.get(key) ?? 0) + count);
  const shown = [];
  for (const [gold, predicted, count] of confusions.filter(([gold]) => place.has(gold))) {
    add(totals, gold, count);
    if (place.has(predicted)) shown.push([gold, predicted, count]);
    else add(elsewhere, gold, count);
  }
  shown.push(...[...elsewhere].map(([gold, count]) => [gold, null, count]));
  const labels = (names) => names.map((name) => html("span", { title: name }, name));
  const rows = labels(intents.map(intentName));
  const columns = labels([...intents.map(intentName), ...(elsewhere.size ? ["(any other)"] : [])]);
  const worst = shown.reduce((most, [a, b, count]) => a === b ? most : Math.max(most, count), 1);
  const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 2 });

  const cells = shown.map(([gold, predicted, count]) => {
    const [row, column] = [place.get(gold), place.get(predicted) ?? intents.length];
    const highlight = (on) => () =>
      [rows[row], columns[column]].forEach((label) => label.classList.toggle("lit", on));
    const title = `${gold} → ${columns[column].title}: ${grouped(count)} of ${grouped(totals.get(gold))}`;
    return html("button", {
      class: row === column ? "hit" : "miss",
      title,
      "aria-label": title,
      vars: { row, column, heat: count / (row === column ? totals.get(gold) : worst) },
      onclick: () => choose(gold, predicted),
      onpointerenter: highlight(true),
      onpointerleave: highlight(false),
    }, count < 1000 ? count : short.format(count));
  });
  const size = Math.max(26, Math.min(44, Math.floor(400 / intents.length)));
  byId("matrix").replaceChildren(html("div", { vars: { cell: `${size}px` } },
    html("div", { class: "corner note" }, html("span", {}, "Predicted →"), html("span", {}, "Labelled ↓")),
    html("div", { class: "column-names" }, columns),
    html("div", { class: "row-names" }, rows),
    html("div", { class: "cells" }, cells)));
}
