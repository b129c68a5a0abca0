// The list of sentences. All are filtered, but only a few are drawn at a time.

const DRAWN_AT_A_TIME = 25;
const DOUBTFUL = 0.95;
const GOLDEN_ANGLE = 137.5;
const KINDS = {
  intent: "Wrong intent",
  missed: "Missed",
  spurious: "Spurious",
  boundary: "Wrong boundary",
  type: "Wrong type",
};

const isWrong = (answer) => answer?.mistakes.length > 0;
const VIEWS = {
  wrong: ["Wrong", (ours) => isWrong(ours)],
  fixed: ["Fixed", (ours, theirs) => !isWrong(ours) && isWrong(theirs)],
  broke: ["Broken", (ours, theirs) => isWrong(ours) && !isWrong(theirs)],
  both: ["Wrong in both", (ours, theirs) => isWrong(ours) && isWrong(theirs)],
  right: ["Right", (ours, theirs) => !isWrong(ours) && !isWrong(theirs)],
};

/** The answer whose mistakes put the row in the list: for a fixed row, the baseline's. */
const faulty = (row) => row.answers.find(isWrong) ?? row.answers[0];
// Offsets count code points, which a JavaScript string does not.
const wordsOf = (text, [, start, end]) => [...text].slice(start, end).join("");

/** The slots that the slot filter sees: the mistaken ones, unless the row is right. */
function slotsAtIssue(row) {
  const { mistakes, slots } = faulty(row);
  return mistakes.length ? mistakes.flatMap((m) => [m.gold, m.predicted]).filter(Boolean) : slots;
}

function searchable(row) {
  const labels = [row, faulty(row)].map(({ intent, slots }) =>
    [intent, ...(slots ?? []).map(([label]) => label)]);
  return (row.searchable ??= [row.text, ...labels.flat()].join("\n").toLowerCase());
}

class SentenceList {
  #fields = ["search", "gold", "predicted", "slot"].map(byId);
  #hues = new Map();
  #view = "wrong";
  #kind = "";
  #found = [];

  constructor({ sentences, models }, intents, slots) {
    this.rows = sentences;
    this.models = models;
    slots.forEach((slot, n) => this.#hues.set(slot, (265 + n * GOLDEN_ANGLE) % 360));
    for (const [id, labels] of [["gold", intents], ["predicted", intents], ["slot", slots]]) {
      for (const label of labels) byId(id).add(new Option(label, label));
    }
    for (const field of [...this.#fields, byId("order")]) field.oninput = () => this.#update();
    byId("clear").onclick = () => this.filter({ view: this.#view });
    byId("more").onclick = () => this.#drawMore();
    byId("download").onclick = () => downloadCsv(`${this.#view}.csv`, this.#table());
    this.#update();
  }

  /** Replaces every filter. */
  filter({ view = "wrong", ...values }) {
    [this.#view, this.#kind] = [view, ""];
    for (const field of this.#fields) field.value = values[field.id] ?? "";
    this.#update();
    byId("sentences").scrollIntoView();
  }

  #update() {
    const [search, gold, predicted, slot] = this.#fields.map((field) => field.value);
    const terms = search.toLowerCase().split(/\s+/).filter(Boolean);
    const matching = this.rows.filter((row) =>
      (!gold || row.intent === gold) &&
      (!predicted || faulty(row).intent === predicted) &&
      (!slot || slotsAtIssue(row).some(([label]) => label === slot)) &&
      terms.every((term) => searchable(row).includes(term)));
    const inView = (view) => matching.filter((row) => VIEWS[view][1](...row.answers));
    const shown = inView(this.#view);
    const ofKind = (kind) => shown.filter((row) => faulty(row).mistakes.some((m) =>
      m.kind === kind && (!slot || kind === "intent" || [m.gold?.[0], m.predicted?.[0]].includes(slot))));
    this.#found = this.#kind ? ofKind(this.#kind) : shown;
    if (byId("order").value === "number") this.#found.sort((a, b) => a.number - b.number);

    const button = (key, name, rows, pressed, press) => toggle(pressed, () => {
      press();
      this.#update();
      document.querySelector(`[data-key=${key}]`).focus({ preventScroll: true });
    }, { "data-key": key }, name, html("b", {}, grouped(rows.length)));
    const views = this.models.length > 1 ? Object.keys(VIEWS) : ["wrong", "right"];
    byId("show").replaceChildren(...views.map((view) =>
      button(view, VIEWS[view][0], inView(view), view === this.#view, () => {
        [this.#view, this.#kind] = [view, ""];
      })));
    const kinds = Object.keys(KINDS).filter((kind) => !byId(kind === "intent" ? "gold" : "slot").hidden);
    byId("kinds").replaceChildren(...kinds.map((kind) =>
      button(kind, KINDS[kind], ofKind(kind), kind === this.#kind, () => {
        this.#kind = kind === this.#kind ? "" : kind;
      })));

    const { length } = this.#found;
    byId("count").textContent = `${grouped(length)} sentence${length === 1 ? "" : "s"}`;
    byId("clear").hidden = !(search || gold || predicted || slot || this.#kind);
    byId("download").disabled = !length;
    byId("list").replaceChildren();
    this.#drawMore();
    byId("list").querySelector("details")?.setAttribute("open", "");
  }

  #drawMore() {
    const list = byId("list");
    const next = this.#found.slice(list.children.length, list.children.length + DRAWN_AT_A_TIME);
    list.append(...next.map((row) => this.#card(row)));
    byId("more").hidden = list.children.length === this.#found.length;
  }

  #card(row) {
    const { mistakes } = faulty(row);
    const side = (name, labels, wrong, intentWrong) => html("div", { class: "side" },
      html("p", {},
        html("span", { class: "source" }, name),
        row.intent && html("span", { class: intentWrong ? "intent wrong" : "intent" }, intentName(labels.intent)),
        row.intent && "confidence" in labels && html("span", { class: "note" }, percent(labels.confidence))),
      this.#marked(row.text, labels.slots ?? [], wrong));
    const names = this.models.length > 1 ? this.models : ["Predicted"];
    return html("li", { class: "panel" },
      html("div", { class: "sides" },
        side("Labelled", row, mistakes.map((m) => m.gold)),
        row.answers.map((answer, n) => side(
          names[n], answer, answer.mistakes.map((m) => m.predicted), answer.intent !== row.intent))),
      html("div", { class: "findings" },
        row.doubt >= DOUBTFUL && html("span", { class: "doubt" }, "Check the label"),
        mistakes.map((mistake) => this.#finding(row.text, mistake)),
        html("span", { class: "note where" }, row.where)),
      row.explanation && html("details", {
        ontoggle: ({ target }) => target.children[1] ?? target.append(drawExplanation(row.explanation)),
      }, html("summary", {}, row.explanation.gate ? "Gate and attention" : "Attention")));
  }

  #marked(text, slots, wrong) {
    const characters = [...text];
    const wrongStarts = new Set(wrong.map((slot) => slot?.[1]));
    let done = 0;
    const pieces = slots.map(([label, start, end]) => {
      const before = characters.slice(done, start).join("");
      done = end;
      return [before, html("mark", {
        class: wrongStarts.has(start) ? "wrong" : "",
        "data-label": label,
        vars: { hue: this.#hues.get(label) ?? 0 },
      }, html("span", {}, characters.slice(start, end).join("")))];
    });
    return html("p", { class: "text", dir: "auto" }, pieces, characters.slice(done).join(""));
  }

  #finding(text, { kind, gold, predicted, uses }) {
    const slots = [gold, predicted];
    const words = new Set(slots.filter(Boolean).map((slot) => `“${wordsOf(text, slot)}”`));
    const counts = slots.flatMap((slot, n) => slot && uses
      ? `${grouped(uses[n])}× ${kind === "boundary" ? `“${wordsOf(text, slot)}”` : `as ${slot[0]}`}`
      : []);
    return html("span", { class: "finding" }, html("b", {}, KINDS[kind]),
      html("bdi", {}, [...words].join(" → ")),
      uses && html("span", { class: "note" },
        uses.some(Boolean) ? `in training: ${counts.join(", ")}` : "not in training"));
  }

  #table() {
    const slots = (row, found) => found?.map((slot) => `${slot[0]}: ${wordsOf(row.text, slot)}`).join(" | ");
    const columns = ["intent", "confidence", "slots", "mistakes"];
    const heading = ["where", "text", "gold_intent", "gold_slots", "label_doubt",
      ...this.models.flatMap((_, n) => columns.map((name) => `${n ? "baseline" : "predicted"}_${name}`))];
    return [heading, ...this.#found.map((row) => [
      row.where, row.text, row.intent, slots(row, row.slots), row.doubt,
      ...row.answers.flatMap((answer) => [answer.intent, answer.confidence, slots(row, answer.slots),
        answer.mistakes.map(({ kind }) => KINDS[kind].toLowerCase()).join(" | ")]),
    ])];
  }
}
