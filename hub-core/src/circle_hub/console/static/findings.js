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
  // The address names the row that was opened, so that Back finds it wherever it now stands.
  list.addEventListener("click", ({ target }) => {
    if (target.matches("li a")) history.replaceState(null, "", `${list.getAttribute("action")}#${target.closest("li").id}`);
  });
  addEventListener("pageshow", () => {
    count();
    document.getElementById(location.hash.slice(1))?.querySelector("a")?.focus();
  });
})();
