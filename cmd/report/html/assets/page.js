// The filter. Everything else on the page works without it.
"use strict";

const filter = document.getElementById("filter");
const attention = document.getElementById("attention");
const wordsOf = (elements) => Array.from(elements, (one) => one.textContent).join(" ").toLowerCase();
const cases = Array.from(document.querySelectorAll(".case"), (element) => ({
  element,
  wasOpen: element.open,
  title: wordsOf(element.querySelectorAll("summary b, summary b + span")),
  rows: Array.from(element.querySelectorAll("tbody tr"), (row) => ({ row, text: wordsOf(row.cells) })),
}));

function applyFilter() {
  const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = (text) => words.every((word) => text.includes(word));
  let shown = 0;
  for (const { element, title, rows } of cases) {
    for (const { row, text } of rows) {
      row.hidden = !matches(`${title} ${text}`) || (attention.checked && !row.matches(".attention"));
      if (!row.hidden) shown += 1;
    }
    element.hidden = rows.length ? rows.every(({ row }) => row.hidden) : attention.checked || !matches(title);
  }
  const fewLeft = cases.filter(({ element }) => !element.hidden).length <= 20;
  for (const { element, wasOpen } of cases) element.open = wasOpen || (fewLeft && !element.hidden);
  document.getElementById("shown").textContent = `${shown} rows shown`;
}

// Not every browser opens a folded case for a link into it.
function revealTarget() {
  const row = document.getElementById(window.location.hash.slice(1));
  if (!row || !row.closest(".case")) return;
  row.hidden = row.closest(".case").hidden = false;
  row.closest(".case").open = true;
  row.scrollIntoView();
}

filter.value = new URLSearchParams(window.location.search).get("filter") || "";
filter.addEventListener("input", applyFilter);
attention.addEventListener("change", applyFilter);
window.addEventListener("hashchange", revealTarget);
document.getElementById("tools").hidden = false;
applyFilter();
revealTarget();
