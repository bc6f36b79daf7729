// Shows one task at a time, filters and sorts the lists, and loads screens. Users' text is never parsed as HTML here:
// the only HTML that it inserts is a section that the page's own templates escaped.
"use strict";

const overview = document.getElementById("overview");
const collator = new Intl.Collator(undefined, { numeric: true });
const searchTexts = new WeakMap();
let overviewScroll = 0;

function matchesFilter(row, terms, state) {
  if (!searchTexts.has(row)) {
    searchTexts.set(row, `${row.textContent} ${row.dataset.search ?? ""}`.toLowerCase());
  }
  const hasState = !state || (row.dataset.states ?? state).includes(state);
  return hasState && terms.every((term) => searchTexts.get(row).includes(term));
}

function updateList(list) {
  const body = list.querySelector("tbody");
  if (!body) return;
  const isFiltered = overview.contains(list);
  const terms = isFiltered ? document.getElementById("filter").value.toLowerCase().split(/\s+/) : [];
  const state = isFiltered ? document.getElementById("state").value : "";
  const limit = Number(list.dataset.limit ?? list.dataset.pageSize);
  const rows = [...body.rows];
  let matchCount = 0;
  for (const row of rows) {
    const isMatch = matchesFilter(row, terms, state);
    matchCount += isMatch;
    row.hidden = !isMatch || matchCount > limit;
  }
  const total = matchCount < rows.length ? ` that match, among ${rows.length}` : "";
  list.querySelector("[role=status]").textContent = `Showing ${Math.min(limit, matchCount)} of ${matchCount}${total}.`;
  list.querySelector("[data-action=expand]").hidden = matchCount <= limit;
}

function expandList(button) {
  const list = button.closest(".list");
  list.dataset.limit = 4 * Number(list.dataset.limit ?? list.dataset.pageSize);
  updateList(list);
  if (button.hidden) list.querySelector("tbody tr:not([hidden]) a").focus({ preventScroll: true });
}

function sortList(button) {
  const heading = button.closest("th");
  const list = button.closest(".list");
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const body = list.querySelector("tbody");
  const keyedRows = [...body.rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    return [cell.dataset.value ?? cell.textContent, row];
  });
  const isNumeric = keyedRows.every(([key]) => !Number.isNaN(Number(key)));
  keyedRows.sort(([first], [second]) => sign * (isNumeric ? first - second : collator.compare(first, second)));
  body.replaceChildren();
  for (const [, row] of keyedRows) body.append(row);
  updateList(list);
}

async function copyCommand(button) {
  const command = button.previousElementSibling;
  getSelection().selectAllChildren(command);
  try {
    await navigator.clipboard.writeText(command.textContent);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected";
  }
  button.addEventListener("blur", () => (button.textContent = "Copy"), { once: true });
}

function showScreen(stage) {
  const source = document.getElementById(`screen-${stage.dataset.screen}`);
  const [button, note] = stage.children;
  const [image, pointer] = button.children;
  button.hidden = !source;
  note.hidden = Boolean(source);
  pointer.hidden = !stage.dataset.point;
  if (!source) return;
  image.onload = () => {
    const [x, y] = (stage.dataset.point || "0,0").split(",");
    pointer.style.left = `${(100 * x) / image.naturalWidth}%`;
    pointer.style.top = `${(100 * y) / image.naturalHeight}%`;
  };
  image.src = `data:image/webp;base64,${source.textContent}`;
}

function showOpenScreens(root) {
  for (const stage of root.querySelectorAll(".stage")) {
    if (!stage.closest("details:not([open])")) showScreen(stage);
  }
}

function enlargeScreen(button) {
  const dialog = document.getElementById("enlarged");
  dialog.lastElementChild.className = "screen";
  dialog.lastElementChild.replaceChildren(...button.cloneNode(true).children);
  dialog.showModal();
}

async function decompressSection(content) {
  const bytes = Uint8Array.from(atob(content.dataset.compressed), (character) => character.charCodeAt(0));
  const html = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
  if (content.dataset.compressed) content.innerHTML = html;
  delete content.dataset.compressed;
}

async function showLocation() {
  const hash = location.hash;
  const section = document.getElementById(hash.slice(1).split("-")[0])?.closest(".task");
  const content = section?.querySelector("[data-compressed]");
  if (content) await decompressSection(content);
  if (hash !== location.hash) return;
  const previous = document.querySelector(".task.current");
  previous?.classList.remove("current");
  overview.hidden = Boolean(section);
  if (!section) {
    if (previous) scrollTo(0, overviewScroll);
    overview.querySelector(".last-opened")?.focus({ preventScroll: true });
    return;
  }
  section.classList.add("current");
  const target = document.getElementById(decodeURIComponent(hash.slice(1))) ?? section;
  if (target.matches("details")) target.open = true;
  const focusTarget = target.matches("details") ? target.firstElementChild : target;
  if (focusTarget === target) target.tabIndex = -1;
  focusTarget.focus({ preventScroll: true });
  // The first card is shown with the prompt above it.
  (target.matches(".group:first-of-type") ? section : target).scrollIntoView();
}

const ACTIONS = { copy: copyCommand, enlarge: enlargeScreen, expand: expandList, sort: sortList };

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-action]");
  if (button) ACTIONS[button.dataset.action](button);
  const link = event.target.closest("#overview a");
  if (link) {
    overviewScroll = scrollY;
    overview.querySelector(".last-opened")?.classList.remove("last-opened");
    link.classList.add("last-opened");
  }
});
document.addEventListener("input", ({ target }) => {
  if (target.name === "step") {
    const stage = target.form.querySelector(".stage");
    Object.assign(stage.dataset, { screen: target.dataset.screen, point: target.dataset.point ?? "" });
    showScreen(stage);
  } else {
    overview.querySelectorAll(".list").forEach(updateList);
  }
});
document.addEventListener("toggle", (event) => showOpenScreens(event.target), true);
document.addEventListener("DOMContentLoaded", () => showOpenScreens(document));
addEventListener("hashchange", showLocation);

document.documentElement.className = "scripted";
document.querySelectorAll(".list").forEach(updateList);
showLocation();
