// Text from a report reaches the page only as text nodes, never as markup.
"use strict";

const PAGE_SIZE = 100;
// A row is a list of positions in `texts`, in the order of `fields`. What it leaves off is empty.
const { fields, rows, texts } = JSON.parse(document.getElementById("data").textContent);
const [form, list, count, previous, next] =
  ["filters", "rows", "count", "previous", "next"].map((id) => document.getElementById(id));
const menus = [...form.querySelectorAll("select")].map((menu) => ({ menu, field: fields.indexOf(menu.name) }));
// The first two fields are not the row's own text.
const FIRST_SEARCHED = fields.indexOf("verdict");
let lowered;
let matches = rows;
let start = 0;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function pane(className, title, ...content) {
  return element("section", className, element("h2", "", title), element("pre", "", ...content));
}

// Marks the lines that the other side lacks.
function marked(text, other, tag) {
  const shared = new Set(other.split(/\r?\n/).map((line) => line.trim()));
  const isChanged = (line) => other && line.trim() && !shared.has(line.trim());
  return text.split(/\r?\n/).map((line) => element(isChanged(line) ? tag : "span", "", line));
}

function body(entry) {
  const { source, target, counterexample, trace, command } = entry;
  const facts = [
    ...entry.facts.split("\n"),
    entry.kind && `kind: ${entry.kind}`,
    entry.seconds && `seconds: ${entry.seconds}`,
    `report: ${entry.report}`,
  ].filter(Boolean);
  const panes = [
    source && pane("source", "Source", ...marked(source, target, "del")),
    target && pane("target", "Target", ...marked(target, source, "ins")),
    counterexample && pane("counterexample", "Counterexample", counterexample),
  ].filter(Boolean);
  const parts = [
    panes.length && element("div", "panes", ...panes),
    trace && pane("trace", "Executions", trace),
    command && pane("command", "To reproduce, in the report's folder", command),
    element("div", "facts", ...facts.map((fact) => element("span", "", fact))),
  ];
  return element("div", "body", ...parts.filter(Boolean));
}

function view(row) {
  const entry = Object.fromEntries(fields.map((name, field) => [name, texts[row[field] ?? 0]]));
  const cells = ["verdict", "name", "pass", "place", "summary", "status"].map((name) => element("span", name, entry[name]));
  const details = element("details", entry.tone, element("summary", "", ...cells));
  details.addEventListener("toggle", () => details.append(body(entry)), { once: true });
  return details;
}

function show(first) {
  start = first;
  const page = matches.slice(start, start + PAGE_SIZE);
  list.replaceChildren(...page.map(view));
  const firstWithEvidence = page.findIndex((row) => row.length > fields.indexOf("source"));
  if (firstWithEvidence >= 0) list.children[firstWithEvidence].open = true;

  const [from, to, found, all] = [start + 1, start + page.length, matches.length, rows.length].map((n) => n.toLocaleString("en"));
  if (page.length) count.value = `${from} to ${to} of ${found}` + (found === all ? "" : `, out of ${all}`);
  else count.value = rows.length ? "No row matches." : "There are no rows.";
  previous.hidden = next.hidden = matches.length <= PAGE_SIZE;
  previous.disabled = start === 0;
  next.disabled = start + PAGE_SIZE >= matches.length;
}

function filter() {
  matches = rows;
  for (const { menu, field } of menus.filter(({ menu }) => menu.value)) {
    const wanted = Number(menu.value);
    matches = matches.filter((row) => (row[field] ?? 0) === wanted);
  }
  for (const word of form.elements.search.value.toLowerCase().split(/\s+/).filter(Boolean)) {
    lowered ??= texts.map((text) => text.toLowerCase());
    const has = lowered.map((text) => text.includes(word));
    matches = matches.filter((row) => row.some((text, field) => field >= FIRST_SEARCHED && has[text]));
  }
  show(0);
}

function fillMenu({ menu, field }) {
  const counts = new Map();
  for (const row of rows) counts.set(row[field] ?? 0, (counts.get(row[field] ?? 0) ?? 0) + 1);
  menu.add(new Option("All", ""));
  for (const [text, number] of [...counts].sort(([a], [b]) => texts[a].localeCompare(texts[b]))) {
    menu.add(new Option(`${texts[text] || "none"} (${number.toLocaleString("en")})`, text));
  }
  const isMain = ["verdict", "pass"].includes(menu.name);
  menu.parentElement.hidden = counts.size < 2 && (!isMain || counts.has(0) || !rows.length);
}

function turn(pages) {
  show(start + pages * PAGE_SIZE);
  scrollTo(0, 0);
}

menus.forEach(fillMenu);
form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
// The controls are cleared only after this event.
form.addEventListener("reset", () => setTimeout(filter));
previous.addEventListener("click", () => turn(-1));
next.addEventListener("click", () => turn(1));
filter();
