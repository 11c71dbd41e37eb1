// What can't be undone is asked once more, and a double click sends a form only once.
"use strict";

document.addEventListener("submit", (event) => {
  const form = event.target;
  const question = event.submitter?.dataset.confirm;
  if (form.ariaBusy === "true" || (question && !confirm(question))) event.preventDefault();
  else if (form.elements.once) form.ariaBusy = "true";
});
