// Everything from the server or the user reaches the page as text nodes, never as markup.
const SHOWN_INTENTS = 5;
const GOLDEN_ANGLE = 137.5; // Hues this far apart stay distinct however many slots there are.
const hues = new Map();
const byId = (id) => document.getElementById(id);
let token = "";
let parsing = false;

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

function coloured(node, slot) {
  if (!hues.has(slot)) hues.set(slot, (265 + hues.size * GOLDEN_ANGLE) % 360);
  node.style.setProperty("--hue", hues.get(slot));
  return node;
}

const percent = (share) => `${(100 * share).toFixed(1)}%`;
const counted = (items, noun) => `${items.length} ${noun}${items.length === 1 ? "" : "s"}`;
const labelOf = ({ entity, role, group }) => [entity, role, group].filter(Boolean).join(" · ");

function showProblem(message) {
  byId("problem").textContent = message;
  byId("problem").hidden = !message;
}

function showLock(locked) {
  byId("unlock").hidden = !locked;
  byId("workspace").hidden = locked;
  byId(locked ? "token" : "text").focus();
}

async function call(path, request) {
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const post = request && { method: "POST", body: JSON.stringify(request) };
  const response = await fetch(path, { headers, ...post }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.ok) return response.json();
  if (response.status === 401) {
    showLock(true);
    throw new Error(token ? "The server did not accept that token." : "");
  }
  const { message = response.statusText } = await response.json().catch(() => ({}));
  throw new Error(`Error ${response.status}: ${message}`);
}

function markedText({ text, entities }) {
  const characters = [...text]; // Offsets count code points, and a string's indices do not.
  const piece = (start, end) => characters.slice(start, end).join("");
  const nodes = entities.flatMap((entity, index) => {
    const mark = element("mark", "", element("span", "", piece(entity.start, entity.end)));
    mark.dataset.label = labelOf(entity);
    return [piece(entities[index - 1]?.end, entity.start), coloured(mark, entity.entity)];
  });
  return [...nodes, piece(entities.at(-1)?.end)].filter(Boolean);
}

function intentRows({ intent, intent_ranking }) {
  // Several intents at once make an answer that the ranking does not hold.
  const ranking = [intent, ...intent_ranking.filter(({ name }) => name !== intent.name)];
  return ranking.slice(0, intent.name ? SHOWN_INTENTS : 0).map(({ name, confidence }) => {
    const bar = element("span", "bar");
    bar.style.setProperty("--share", percent(confidence));
    const share = element("span", "share", percent(confidence));
    return element("li", "", element("span", "name", name), share, bar);
  });
}

function slotRow(entity) {
  const name = coloured(element("span", "slot-name", labelOf(entity)), entity.entity);
  const share = element("span", "share", percent(entity.confidence_entity));
  return element("li", "", name, element("bdi", "value", entity.value), share);
}

function showReply(reply, milliseconds) {
  byId("marked").replaceChildren(...(reply ? markedText(reply) : []));
  byId("intents").replaceChildren(...(reply ? intentRows(reply) : []));
  byId("slots").replaceChildren(...(reply ? reply.entities.map(slotRow) : []));
  byId("reply").textContent = reply ? JSON.stringify(reply, null, 2) : "";
  byId("timing").textContent = reply ? `${milliseconds.toFixed(0)} ms round trip` : "";
}

// One request at a time, then the newest text: replies stay in order and a slow model keeps up.
async function parse() {
  if (parsing) return;
  parsing = true;
  const text = byId("text").value;
  const started = performance.now();
  try {
    showReply(text ? await call("model/parse", { text }) : null, performance.now() - started);
    showProblem("");
  } catch (error) {
    showReply(null);
    showProblem(error.message);
  }
  parsing = false;
  if (text !== byId("text").value) parse();
}

function showModel(card, status) {
  const { intents = [], slots = [] } = card;
  const slotChip = (name) => coloured(element("li", "slot-name", name), name);
  byId("model-name").textContent = status.model_file;
  byId("counts").textContent = `${counted(intents, "intent")}, ${counted(slots, "slot")}`;
  byId("known-intents").replaceChildren(...intents.map((name) => element("li", "intent-name", name)));
  byId("known-slots").replaceChildren(...slots.map(slotChip));
  byId("card").textContent = JSON.stringify(card, null, 2);
}

async function start() {
  try {
    showModel(await call("model/card"), await call("status"));
    showLock(false);
    await parse();
  } catch (error) {
    showProblem(error.message);
  }
}

byId("text").addEventListener("input", parse);
byId("unlock").addEventListener("submit", (event) => {
  event.preventDefault();
  token = byId("token").value.trim();
  start();
});

const offered = new URLSearchParams(location.search).get("token");
if (offered) {
  token = offered.replaceAll(" ", "+");
  history.replaceState(null, "", location.pathname); // Keeps it out of bookmarks and screenshots.
}
start();
