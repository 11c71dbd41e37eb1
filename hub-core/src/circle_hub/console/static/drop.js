// A file dropped anywhere on the page is checked at once.
"use strict";

(() => {
  const zone = document.querySelector(".drop");
  if (!zone) return;
  const input = zone.querySelector("input");
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("over");
  });
  document.addEventListener("dragleave", () => zone.classList.remove("over"));
  document.addEventListener("drop", (event) => {
    zone.classList.remove("over");
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    input.files = event.dataTransfer.files;
    input.form.requestSubmit();
  });
})();
