// Files or a folder, dropped anywhere on the page, are checked at once.
"use strict";

(() => {
  const zone = document.querySelector(".drop");
  if (!zone) return;
  const input = zone.querySelector("input");

  // A folder's files are named by their paths. Hidden ones never leave the machine.
  async function filesOf(entry) {
    if (entry.isFile) {
      const file = await new Promise((done, failed) => entry.file(done, failed));
      return [new File([file], entry.fullPath.slice(1))];
    }
    const reader = entry.createReader();
    const files = [];
    for (;;) {
      const batch = await new Promise((done, failed) => reader.readEntries(done, failed));
      if (!batch.length) return files;
      const shown = batch.filter((each) => !isHidden(each.name));
      files.push(...(await Promise.all(shown.map(filesOf))).flat());
    }
  }

  function isHidden(name) {
    return name.startsWith(".") && name !== ".gitignore";
  }

  function listOf(files) {
    const list = new DataTransfer();
    for (const file of files) list.items.add(file);
    return list.files;
  }

  const chooser = input.form.querySelector("[webkitdirectory]");
  chooser.addEventListener("change", () => {
    const isShown = (file) => !file.webkitRelativePath.split("/").slice(1).some(isHidden);
    chooser.files = listOf([...chooser.files].filter(isShown));
  });
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("over");
  });
  document.addEventListener("dragleave", () => zone.classList.remove("over"));
  document.addEventListener("drop", async (event) => {
    zone.classList.remove("over");
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
    chooser.value = "";
    input.files = entries.some((entry) => entry.isDirectory)
      ? listOf((await Promise.all(entries.map(filesOf))).flat())
      : event.dataTransfer.files;
    input.form.requestSubmit();
  });
})();
