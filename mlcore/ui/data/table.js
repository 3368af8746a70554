// The first rows of a table under each column's role and kind. Changes gather here until they are applied together.
const PAGE = 40;
const FEW = 8; // so many columns need no way to find one
const NARROW = 14; // characters that fit under a heading
const SINGLE = ["id", "group", "split"]; // roles that only one column can have

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const options = (pairs) => pairs.map(([value, text]) => new Option(text, value));
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function show(root, data, send) {
  const $ = (selector) => root.querySelector(selector);
  const { columns, editable } = data;
  const [roles, kinds] = [new Map(), new Map()];
  const roleOf = (column) => roles.get(column.name) ?? column.role;
  const isChanged = ({ name }) => roles.has(name) || kinds.has(name);
  const view = { role: null, search: "", start: 0 };

  function setRole(column, role) {
    if (SINGLE.includes(role)) {
      for (const other of columns) if (other !== column && roleOf(other) === role) setRole(other, "ignored");
    }
    if (role === column.role) roles.delete(column.name);
    else roles.set(column.name, role);
    if (role !== "feature") kinds.delete(column.name);
  }

  function setKind(column, kind) {
    if (kind === (column.kind ?? "")) kinds.delete(column.name);
    else kinds.set(column.name, kind);
  }

  function choice(column, what, pairs, value, set) {
    const ariaLabel = `${what} of ${column.name}`;
    const select = element("select", { ariaLabel, disabled: !editable }, ...options(pairs));
    select.value = value;
    select.onchange = () => {
      set(column, select.value);
      draw();
      [...root.querySelectorAll("th select")].find((each) => each.ariaLabel === ariaLabel)?.focus();
    };
    return select;
  }

  function heading(column) {
    const role = roleOf(column);
    const parts = [
      element("div", { className: "name", title: column.name }, column.name),
      choice(column, "Role", Object.entries(data.roles), role, setRole),
    ];
    if (role === "feature") {
      const pairs = [...(column.kind ? [] : [["", "automatic"]]), ...data.kinds.map((kind) => [kind, kind])];
      parts.push(choice(column, "Kind", pairs, kinds.get(column.name) ?? column.kind ?? "", setKind));
    } else if (role === column.role) {
      parts.push(element("div", { className: "note", title: column.note }, column.note));
    }
    const head = element("th", { scope: "col", className: role }, ...parts);
    head.classList.toggle("changed", isChanged(column));
    head.classList.toggle("wide", column.cells.some((text) => text.length > NARROW));
    return head;
  }

  function filter(role, title) {
    const count = columns.filter((column) => !role || column.role === role).length;
    const onclick = () => turnTo({ role });
    const text = `${title} (${count.toLocaleString("en")})`;
    return element("button", { onclick, hidden: !count, value: role ?? "" }, text);
  }

  function turnTo(change) {
    Object.assign(view, { start: 0 }, change);
    draw();
    $(".scroll").scrollLeft = 0;
  }

  function draw() {
    // By the role as read, so that a column does not vanish from under the hand that changes it.
    const found = columns.filter(
      ({ role, name }) => (!view.role || role === view.role) && name.toLowerCase().includes(view.search),
    );
    const shown = found.slice(view.start, view.start + PAGE);
    const cell = (column, row) => {
      const text = column.cells[row] ?? "";
      return element("td", { className: roleOf(column) }, element("div", { title: text }, text));
    };
    const rows = Math.max(0, ...shown.map(({ cells }) => cells.length));
    $("thead tr").replaceChildren(...shown.map(heading));
    $("tbody").replaceChildren(
      ...Array.from({ length: rows }, (_, row) => element("tr", {}, ...shown.map((column) => cell(column, row)))),
    );
    for (const button of $(".filters").children) button.ariaPressed = button.value === (view.role ?? "");

    const changes = columns.filter(isChanged).length;
    $(".apply").textContent = changes ? `Apply changes to ${counted(changes, "column")}` : "Apply changes";
    $(".apply").disabled = $(".discard").hidden = !changes;
    $(".back").hidden = $(".next").hidden = found.length <= PAGE;
    $(".back").disabled = view.start === 0;
    $(".next").disabled = view.start + PAGE >= found.length;
    const status = [rows < data.rows ? `The first ${rows} of ${counted(data.rows, "row")}.` : ""];
    if (found.length > PAGE) {
      status.push(`Columns ${view.start + 1} to ${view.start + shown.length} of ${found.length.toLocaleString("en")}.`);
    }
    if ($(".scroll").scrollWidth > $(".scroll").clientWidth + 1) status.push("Scroll sideways for more columns.");
    if (data.omitted) status.push(`Not listed: ${counted(data.omitted, "column")} in the middle.`);
    $(".status").textContent = found.length ? status.join(" ") : "No column has that in its name.";
  }

  $(".find").hidden = columns.length <= FEW;
  const filters = [[null, "All columns"], ...Object.entries(data.roles)];
  $(".filters").replaceChildren(...filters.map((pair) => filter(...pair)));
  $("input").value = "";
  $("input").oninput = ({ target }) => turnTo({ search: target.value.toLowerCase() });
  $(".back").onclick = () => turnTo({ start: view.start - PAGE });
  $(".next").onclick = () => turnTo({ start: view.start + PAGE });

  $(".apply").hidden = !editable;
  $(".apply").onclick = () => send("apply", { revision: data.revision, roles: [...roles], kinds: [...kinds] });
  $(".discard").onclick = () => {
    roles.clear();
    kinds.clear();
    draw();
  };

  const [first, last, role] = root.querySelectorAll(".run select");
  const openRun = (open) => {
    $(".run").hidden = !open;
    $(".many").ariaExpanded = open;
  };
  openRun(false);
  $(".many").hidden = !editable || columns.length <= FEW;
  $(".many").onclick = () => {
    for (const end of [first, last]) end.replaceChildren(...options(columns.map(({ name }, place) => [place, name])));
    last.value = columns.length - 1;
    role.replaceChildren(...options(Object.entries(data.roles).filter(([each]) => !SINGLE.includes(each))));
    openRun($(".run").hidden);
  };
  $(".set").onclick = () => {
    const [low, high] = [Number(first.value), Number(last.value)].sort((a, b) => a - b);
    for (const column of columns.slice(low, high + 1)) setRole(column, role.value);
    draw();
  };
  draw();
}

export default function ({ data, parentElement, setTriggerValue }) {
  const table = JSON.parse(new TextDecoder().decode(data));
  const mark = parentElement.querySelector("table");
  mark.send = setTriggerValue;
  // Changes that are not yet applied, or were refused, stay until the files have been read anew.
  if (mark.revision !== table.revision) show(parentElement, table, (...event) => mark.send(...event));
  mark.revision = table.revision;
}
