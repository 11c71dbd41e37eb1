// A button copies the text of the element that it names.
"use strict";

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  getSelection().selectAllChildren(document.getElementById(button.dataset.copy));
  // Not navigator.clipboard, which a Hub on plain HTTP does not have.
  if (document.execCommand("copy")) button.textContent = button.dataset.done;
});
