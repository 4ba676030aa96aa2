"use strict";
{
  const section = document.getElementById("labels");
  const { list, cells, earlier } = JSON.parse(section.dataset.state);
  const [status, save] = ["output", ".save button"].map((part) => section.querySelector(part));
  const applied = new Map(earlier);
  const draft = `tarazu-labels-${list}`;
  let choices = new Map(applied);

  // A browser may refuse storage to a local file. Choices then last until the page is closed.
  const withStorage = (use) => { try { use(localStorage); } catch {} };
  withStorage((storage) => { choices = new Map(JSON.parse(storage.getItem(draft)) ?? earlier); });

  function showCount() {
    const ids = new Set([...choices.keys(), ...applied.keys()]);
    const fresh = [...ids].filter((id) => choices.get(id) !== applied.get(id)).length;
    const kept = [...choices].filter(([id, label]) => applied.get(id) === label).length;
    status.textContent = `${fresh} new ${fresh === 1 ? "choice" : "choices"}`
      + (kept ? `, and ${kept} from before` : "");
    save.disabled = !fresh;
  }

  for (const article of section.querySelectorAll("[data-id]")) {
    const [id, menu] = [article.dataset.id, article.querySelector("select")];
    const buttons = article.querySelectorAll("button");
    menu.append(...cells.map(([name]) => new Option(name, name)));
    const show = () => {
      menu.value = choices.get(id) ?? "";
      for (const button of buttons) button.setAttribute("aria-pressed", button.value === menu.value);
    };
    const choose = (label) => {
      if (label) choices.set(id, label); else choices.delete(id);
      withStorage((storage) => storage.setItem(draft, JSON.stringify([...choices])));
      show();
      showCount();
    };
    menu.onchange = () => choose(menu.value);
    for (const button of buttons) {
      button.onclick = () => choose(button.value === menu.value ? "" : button.value);
    }
    show();
  }

  save.onclick = () => {
    const [guarded, quote] = [new Map(cells), (cell) => `"${cell.replaceAll('"', '""')}"`];
    // An archive's own id may open like a formula. The reader drops the # before any id.
    const idCell = (id) => (/^[#\w]+$/.test(id) ? id : quote(`#${id}`));
    const lines = [...choices].map(([id, label]) => `${idCell(id)},${quote(guarded.get(label))}\n`);
    const file = new Blob(["\ufeffid,label\n", ...lines.sort()], { type: "text/csv" });
    const link = { href: URL.createObjectURL(file), download: "corrections.csv" };
    Object.assign(document.createElement("a"), link).click();
  };
  showCount();
}
