// The keyboard for the list of findings and for one finding, and the count of those chosen.
"use strict";

(() => {
  const list = document.querySelector(".worklist");
  const rows = [...document.querySelectorAll(".worklist li")];
  const boxes = rows.map((row) => row.querySelector("input"));
  const follow = (name) => () => document.querySelector(`.steps [rel=${name}]`)?.click();
  const toReason = () => document.querySelector("[name=reason]")?.focus();
  const current = () => rows.findIndex((row) => row.contains(document.activeElement));

  function move(step) {
    const inView = () => rows.findIndex((row) => row.getBoundingClientRect().top >= 0);
    rows[current() < 0 ? inView() : current() + step]?.querySelector("a").focus();
  }

  const keys = list
    ? { j: () => move(1), k: () => move(-1), x: () => boxes[current()]?.click(), r: toReason }
    : { j: follow("next"), k: follow("prev"), ArrowRight: follow("next"), ArrowLeft: follow("prev"), u: follow("up"), r: toReason };

  document.addEventListener("keydown", (event) => {
    const isTyping = event.target.matches("input:not([type=checkbox]), select, textarea");
    if (isTyping && event.key === "Escape" && !event.isComposing) event.target.blur();
    if (isTyping || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    if (!Object.hasOwn(keys, event.key)) return;
    event.preventDefault();
    keys[event.key]();
  });
  // A page that the browser kept for Back does not know of the decisions made since.
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
  if (!list) return;

  const [all, output] = [list.querySelector("#all"), list.querySelector("output")];
  function count() {
    const chosen = boxes.filter((box) => box.checked).length;
    output.textContent = output.dataset.words.replace("#", chosen);
    all.checked = chosen === boxes.length;
    all.indeterminate = chosen > 0 && !all.checked;
  }
  all.parentElement.hidden = false;
  list.addEventListener("change", ({ target }) => {
    if (target === all) for (const box of boxes) box.checked = all.checked;
    count();
  });
  // The address names the row in hand, so that Back and reload find it wherever it then stands.
  const named = () => document.getElementById(location.hash.slice(1));
  const name = (row) => history.replaceState(null, "", list.getAttribute("action") + (row ? `#${row.id}` : ""));
  for (const event of ["click", "keyup"]) {
    list.addEventListener(event, ({ target }) => target.closest("li") && name(target.closest("li")));
  }
  // Once that row is scrolled out of sight, the browser's own memory of the place is the better one.
  addEventListener("scrollend", () => {
    const box = named()?.getBoundingClientRect();
    if (box && (box.bottom < 0 || box.top > innerHeight)) name(null);
  });
  addEventListener("pageshow", () => {
    count();
    named()?.querySelector("a")?.focus();
  });
})();
