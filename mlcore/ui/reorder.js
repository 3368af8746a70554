// A list that is reordered by dragging, by its arrow buttons, or by Shift with an arrow key.
export default function ({ data, parentElement, setTriggerValue }) {
  const list = parentElement.querySelector("ol");
  const names = () => [...list.children].map((row) => row.dataset.name);
  list.sent ??= data.seen;

  function send() {
    list.sent += 1;
    setTriggerValue("moved", { order: names(), count: list.sent });
  }

  function move(row, target, focus) {
    const rows = [...list.children];
    const from = rows.indexOf(row);
    target = Math.max(0, Math.min(rows.length - 1, target));
    if (target === from) return;
    rows[target][target < from ? "before" : "after"](row);
    focus.focus();
    send();
  }

  function makeRow(name) {
    const row = parentElement.querySelector("template").content.firstElementChild.cloneNode(true);
    row.dataset.name = row.title = row.querySelector(".name").textContent = name;
    for (const button of row.querySelectorAll("button")) button.ariaLabel = `Move ${name} ${button.name}`;
    return row;
  }

  // An answer to an earlier move must not undo a later one.
  if (data.seen >= list.sent && !list.dragged && JSON.stringify(names()) !== JSON.stringify(data.names)) {
    list.replaceChildren(...data.names.map(makeRow));
    list.sent = data.seen;
  }
  if (!list.querySelector("li[tabindex='0']")) list.firstElementChild.tabIndex = 0;

  const place = (row) => [...list.children].indexOf(row);
  list.onclick = ({ target }) => {
    const row = target.closest("li");
    if (target.matches("button")) move(row, place(row) + (target.name === "up" ? -1 : 1), row);
  };
  list.onkeydown = (event) => {
    const row = event.target.closest("li");
    const by = { ArrowUp: -1, ArrowDown: 1, Home: -Infinity, End: Infinity }[event.key];
    if (!by) return;
    event.preventDefault();
    const target = Math.max(0, Math.min(list.children.length - 1, place(row) + by));
    if (event.shiftKey || event.altKey) move(row, target, row);
    else list.children[target].focus();
  };
  list.ondragstart = (event) => {
    list.dragged = event.target.closest("li");
    list.from = place(list.dragged);
    event.dataTransfer.effectAllowed = "move";
    event.dataTransfer.setData("text/plain", "");
    list.dragged.classList.add("dragged");
  };
  list.ondragenter = list.ondragover = (event) => {
    if (!list.dragged) return;
    event.preventDefault();
    const row = event.target.closest("li");
    if (row && row !== list.dragged) row[place(row) < place(list.dragged) ? "before" : "after"](list.dragged);
  };
  list.ondrop = list.ondragend = (event) => {
    event.preventDefault();
    const row = list.dragged;
    if (!row) return;
    list.dragged = null;
    row.classList.remove("dragged");
    row.focus();
    if (place(row) !== list.from) send();
  };
}
