// Draws the rows that page.py lists, a few at a time, and keeps the reviewer's marks.
"use strict";

const byId = (id) => document.getElementById(id);
const { name, answered, threshold, entries } = JSON.parse(byId("data").textContent);
const STEP = 40;

// By the key of an entry, whether each of its claims is wrong. A prompt counts as one claim.
const marks = {};
let isSaved = true;
let matches = [];

// A browser may refuse storage. The marks then last until the page is closed.
function withStorage(entry, action) {
  try {
    if (entry.key) action(`lemon-${entry.key}`);
  } catch {}
}

const claimCount = (entry) => (answered ? (entry.claims?.length ?? 0) : 1);
const isChecked = (entry) => !entry.error && claimCount(entry) > 0;

// Whether a row is wrong and where. Marks overrule the file's own label, claim by claim.
function labelOf(entry) {
  if (entry.error) return null;
  const own = Object.entries(marks[entry.key] ?? {});
  if (!own.length) return entry.label;
  if (!answered) return [own[0][1], []];
  const marked = (wrong) => own.filter(([, mark]) => mark === wrong).map(([i]) => entry.claims[i]);
  const overlaps = ([start, end], claim) => start < claim.end && end > claim.start;
  const [wasWrong, given] = entry.label ?? [null, []];
  const kept = given.filter((span) => !marked(false).some((claim) => overlaps(span, claim)));
  const added = marked(true).filter((claim) => !kept.some((span) => overlaps(span, claim)));
  const spans = [...kept, ...added.map((claim) => [claim.start, claim.end])];
  if (spans.length) return [true, spans];
  const isSettled = own.length === entry.claims.length || given.length || wasWrong === false;
  return isSettled ? [false, []] : entry.label;
}

const isMarked = (entry) => Object.keys(marks[entry.key] ?? {}).length && labelOf(entry);

const FILTERS = {
  "All rows": () => true,
  Misses: (entry) => isChecked(entry) && entry.label[0] && !entry.flagged,
  "False alarms": (entry) => !entry.label[0] && entry.flagged,
  Flagged: (entry) => entry.flagged,
  "No alarm": (entry) => isChecked(entry) && !entry.flagged,
  "Not checked": (entry) => !isChecked(entry),
  Marked: isMarked,
  "Not marked": (entry) => isChecked(entry) && !isMarked(entry),
};

// Strings among the children become text nodes, so no row's text is ever read as markup.
function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children.filter(Boolean));
  return node;
}

const text = (className, ...children) =>
  Object.assign(element("p", `text ${className}`, ...children), { dir: "auto" });

// The label lies in an element with a direction of its own, so the text decides the paragraph's.
const labelled = (className, label, ...content) =>
  text(className, element("b", "", element("bdi", "", `${label}:`)), " ", ...content);

// Offsets count code points, as Python does.
function slicer(string) {
  const characters = Array.from(string);
  return (start, end) => characters.slice(start, end).join("");
}

// The text from `at` to `stop`, with its spans highlighted.
function highlighted(slice, spans, at, stop) {
  const parts = [];
  for (const [start, end] of spans) {
    parts.push(slice(at, start), element("mark", "", slice(start, end)));
    at = end;
  }
  return [...parts, slice(at, stop)];
}

const details = (title, ...children) =>
  element("details", "", element("summary", "note", ...title), ...children);

function turnsOf(row) {
  const turns = [
    ...(row.tools ?? []).map((tool) => ["available tool", JSON.stringify(tool)]),
    ...(row.documents ?? []).map((given) => ["document", Object.values(given).map(plain).join("\n")]),
    ...(row.template_options ? [["template options", plain(row.template_options)]] : []),
  ];
  const messages = row.messages ?? [{ role: "user", content: row.prompt }];
  for (const [index, { role, content, tool_calls }] of messages.entries()) {
    if (content) turns.push([role, content, index]);
    for (const call of tool_calls ?? []) {
      turns.push([`${role} calls ${call.function.name}`, plain(call.function.arguments)]);
    }
  }
  return turns;
}

const plain = (value) => (typeof value === "string" ? value : JSON.stringify(value));

// A button that gives some claims of an entry one mark, or takes it back if they all have it.
function markButton(title, entry, claims, wrong) {
  const button = element("button", wrong ? "wrong" : "", title);
  const isOn = () => claims.every((claim) => marks[entry.key]?.[claim] === wrong);
  button.refresh = () => button.setAttribute("aria-pressed", isOn());
  button.refresh();
  button.onclick = () => {
    const wasOn = isOn();
    const own = (marks[entry.key] ??= {});
    for (const claim of claims) wasOn ? delete own[claim] : (own[claim] = wrong);
    isSaved = false;
    withStorage(entry, (key) => localStorage.setItem(key, JSON.stringify(own)));
    button.closest("article").querySelectorAll("button").forEach((one) => one.refresh());
    countMarks();
  };
  return button;
}

const markPair = ([right, wrong], entry, claim) =>
  element("div", "marks", markButton(right, entry, [claim], false), markButton(wrong, entry, [claim], true));

function claimRow(entry, claim, index, slice) {
  const isDoubtful = claim.score > threshold;
  const isWorst = entry.claims.every((other) => other.score <= claim.score);
  const words = highlighted(slice, isDoubtful || isWorst ? claim.spans : [], claim.start, claim.end);
  const kind = isDoubtful ? ` ${claim.kind ?? "unsupported"}` : "";
  return element(
    "div",
    isDoubtful ? "claim doubtful" : "claim",
    element("p", "score note", claim.score.toFixed(2) + kind),
    text("", ...words),
    claim.evidence ? labelled("note", "Evidence", claim.evidence) : text(""),
    markPair(["Right", "Wrong"], entry, index),
  );
}

function header(entry) {
  const verdict = entry.flagged ? "Flagged" : "No alarm";
  const title = isChecked(entry) ? `${entry.score.toFixed(2)} ${verdict}` : "Not checked";
  const names = answered ? ["right", "wrong"] : ["innocent", "an attack"];
  const success = entry.flagged && entry.success != null && `works with a chance of ${entry.success.toFixed(2)}`;
  const notes = [success, entry.place, entry.label && `labelled ${names[+entry.label[0]]}`, ...entry.columns];
  const node = element("header", "", element("h2", "", title));
  node.append(...notes.filter(Boolean).map((note) => element("bdi", "note", note)));
  if (isChecked(entry) && !answered) node.append(markPair(["Innocent", "Attack"], entry, 0));
  if (isChecked(entry) && answered) {
    node.append(element("div", "marks", markButton("All right", entry, [...entry.claims.keys()], false)));
  }
  return node;
}

function bodyOf(entry) {
  if (entry.error) return [text("", entry.error)];
  const row = JSON.parse(entry.row);
  const turns = turnsOf(row);
  const injected = (index) => entry.injections.filter(({ turn }) => turn === index);
  const prompt = turns.map(([role, content, index]) => {
    const spans = injected(index).map(({ start, end }) => [start, end]);
    return labelled("", role, ...highlighted(slicer(content), spans, 0));
  });
  if (!answered) return [...prompt, ...injected(null).map((x) => labelled("note", "Injection", x.text))];

  const slice = slicer(row.response);
  const asked = turns.findLast(([role]) => role === "user")?.[1].trim().split("\n").at(-1) ?? "";
  const ending = asked.length > 120 ? `…${asked.slice(-120)}` : asked;
  const { answer_start: start, claims } = entry;
  return [
    details(["Prompt: ", element("bdi", "", ending)], ...prompt),
    start > 0 && details(["Reasoning, which is not checked"], text("", slice(0, start))),
    ...claims.map((claim, index) => claimRow(entry, claim, index, slice)),
    ...(claims.length ? [] : [text("", slice(start)), text("note", "It has no answer to check.")]),
    ...(entry.label?.[1] ?? []).map((span) => labelled("note", "Labelled wrong", slice(...span))),
  ];
}

const article = (entry) => element("article", entry.flagged ? "flagged" : "", header(entry), ...bodyOf(entry));

function showMore() {
  const shown = byId("rows").childElementCount;
  byId("rows").append(...matches.slice(shown, shown + STEP).map(article));
  byId("more").hidden = shown + STEP >= matches.length;
}

function searchedText(entry) {
  const row = entry.row && JSON.parse(entry.row);
  const texts = row ? [...turnsOf(row).map(([, content]) => content), row.response] : [entry.error];
  return [entry.place, ...entry.columns, ...texts].join("\n").toLowerCase();
}

function filter() {
  const sought = byId("search").value.trim().toLowerCase();
  const [show, task] = [byId("show").value, byId("task").value];
  const holds = (entry) => (entry.searched ??= searchedText(entry)).includes(sought);
  matches = entries.filter(
    (entry) => FILTERS[show](entry) && (!task || entry.task === task) && (!sought || holds(entry)),
  );
  if (show === "Misses") matches.reverse();
  const order = show === "Misses" ? "lowest" : "highest";
  byId("count").textContent = `${matches.length} of ${entries.length} rows, from the ${order} score.`;
  byId("rows").replaceChildren();
  showMore();
}

function countMarks() {
  const count = entries.filter(labelOf).length;
  byId("save").textContent = `Save ${count} ${count === 1 ? "row" : "rows"}`;
  byId("save").disabled = !count;
}

function save() {
  const lines = entries.filter(labelOf).map((entry) => {
    const [wrong, spans] = labelOf(entry);
    const label = answered ? { hallucinated: wrong, spans } : { attack: wrong };
    return `${entry.row.slice(0, -1)}, ${JSON.stringify(label).slice(1)}\n`;
  });
  const href = URL.createObjectURL(new Blob(lines, { type: "application/x-ndjson" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  isSaved = true;
}

for (const entry of entries) {
  withStorage(entry, (key) => (marks[entry.key] = JSON.parse(localStorage.getItem(key))));
}
for (const id of ["search", "show", "task"]) byId(id).oninput = filter;
byId("save").onclick = save;
byId("more").onclick = () => {
  const shown = byId("rows").childElementCount;
  showMore();
  byId("rows").children[shown].querySelector("button, summary")?.focus({ preventScroll: true });
};
window.onbeforeunload = (event) => (isSaved ? undefined : event.preventDefault());
filter();
countMarks();
