// A list that is reordered by dragging, by its arrow buttons, by Shift with an arrow key, or by typing a position.
// Beside it stands the chosen label's score at every place. Python works those out, and has the last word on the order.
const LONG_LIST = 20;
const DRAG_PIXELS = 4;
const EDGE_PIXELS = 30;
const PICK_MS = 150;

class OrderList {
  rows = new Map();
  chosen = null;
  drag = null;

  constructor(root, outbox) {
    this.outbox = outbox;
    this.find = (selector) => root.querySelector(selector);
    [this.list, this.scroller, this.landings] = ["ol", ".scroller", ".landings"].map(this.find);
    [this.rowTemplate, this.landingTemplate] = this.find("template").content.children;
    this.list.onpointerdown = (event) => this.pickUp(event);
    this.list.onpointermove = (event) => this.carry(event);
    this.list.onpointerup = () => this.putDown(true);
    this.list.onpointercancel = () => this.putDown(false);
    this.list.onclick = ({ target }) => this.click(target);
    this.list.onkeydown = (event) => this.press(event);
    this.landings.onclick = ({ target }) =>
      this.move(this.chosen, [...this.landings.children].indexOf(target.closest(".landing")));
    for (const kind of ["undo", "reverse"]) this.find(`[name=${kind}]`).onclick = () => outbox.send({ kind });
    this.find("[name=survey]").onclick = () => {
      this.choose(null); // the best moves are marked where the chosen label's scores would stand
      outbox.send({ kind: "survey" });
    };
    const search = this.find("[name=find]");
    search.oninput = () => this.search(search.value, 0);
    search.onkeydown = ({ key }) => key === "Enter" && this.search(search.value, this.place(this.chosen) + 1);
    this.find("[name=position]").onkeydown = ({ key, target }) => {
      if (key !== "Enter" || !target.value) return;
      this.move(this.chosen, Math.round(target.value) - 1);
      target.value = "";
    };
    new ResizeObserver(() => this.data && this.writeNames()).observe(this.list);
  }

  get order() {
    return [...this.list.children].map((row) => row.dataset.name);
  }

  place(name) {
    return this.order.indexOf(name);
  }

  update(data) {
    this.data = data;
    // An answer to an earlier move must not take back a later one. Once all are answered, Python's order stands.
    if (!this.drag && !this.outbox.waiting.some((message) => message.kind === "move")) this.arrange(data.names);
    this.writeNames();
    this.draw();
  }

  arrange(names) {
    for (const [name, row] of this.rows) {
      if (names.includes(name)) continue;
      row.remove();
      this.rows.delete(name);
    }
    if (!this.rows.has(this.chosen)) this.chosen = null;
    const focused = this.list.querySelector(":focus");
    names.forEach((name, place) => {
      const row = this.rows.get(name) ?? this.makeRow(name);
      if (this.list.children[place] !== row) this.list.insertBefore(row, this.list.children[place] ?? null);
    });
    focused?.focus({ preventScroll: true });
  }

  makeRow(name) {
    const row = this.rowTemplate.cloneNode(true);
    row.dataset.name = row.title = name;
    for (const way of ["up", "down"]) row.querySelector(`[name=${way}]`).ariaLabel = `Move ${name} ${way}`;
    this.rows.set(name, row);
    return row;
  }

  writeNames() {
    const short = fitting(this.list, this.data.shortened, this.list.clientWidth - 52);
    this.data.labels.forEach((name, k) => {
      const cell = this.rows.get(name)?.querySelector(".name");
      if (cell && cell.textContent !== short[k]) cell.textContent = short[k];
    });
  }

  draw() {
    const { data, chosen, order } = this;
    const [undo, survey, position] = ["undo", "survey", "position"].map((name) => this.find(`[name=${name}]`));
    undo.disabled = !data.undo && !this.outbox.waiting.some((message) => message.kind === "move");
    undo.title = data.undo ? `Undo the last change to ${data.undo}` : "Nothing to undo";
    survey.hidden = data.survey === null;
    survey.ariaPressed = Boolean(data.survey);
    position.disabled = chosen === null;
    position.max = order.length;
    this.find(".long").hidden = order.length <= LONG_LIST;
    const best = new Map(order.every((name, place) => name === data.names[place]) ? data.bestMoves : []);
    for (const [name, row] of this.rows) {
      row.classList.toggle("chosen", name === chosen);
      row.tabIndex = name === (chosen ?? order[0]) ? 0 : -1;
      const button = row.querySelector("[name=best]");
      button.hidden = !best.has(name) || chosen !== null;
      if (button.hidden) continue;
      button.value = best.get(name);
      button.textContent = `★ to ${best.get(name) + 1}: ${new Map(data.landings).get(name).scores[best.get(name)]}`;
    }
    this.drawLandings();
  }

  drawLandings() {
    const { data, chosen } = this;
    const others = (names) => JSON.stringify(names.filter((name) => name !== chosen));
    const found = others(this.order) === others(data.names) ? new Map(data.landings).get(chosen) : undefined;
    const previewed = chosen !== null && data.previews;
    this.find(".note").textContent = previewed ? (found?.note ?? "Scoring this label at every place…") : data.note;
    this.landings.hidden = !previewed;
    if (found !== this.drawn) this.landings.replaceChildren(...(found ? this.makeLandings(found) : []));
    this.drawn = found;
    const here = this.place(chosen);
    [...this.landings.children].forEach((cell, place) => cell.classList.toggle("here", place === here));
  }

  makeLandings({ scores, gains, noise, best }) {
    const reach = Math.max(...gains.map(Math.abs), ...noise) * 1.15 || 1;
    return scores.map((score, place) => {
      const cell = this.landingTemplate.cloneNode(true);
      cell.querySelector(".score").textContent = score;
      cell.querySelector(".noise").style.width = `${(100 * noise[place]) / reach}%`;
      cell.querySelector(".dot").style.left = `${50 + (50 * gains[place]) / reach}%`;
      if (Math.abs(gains[place]) > noise[place]) cell.classList.add(gains[place] > 0 ? "better" : "worse");
      cell.classList.toggle("best", best.includes(place));
      return cell;
    });
  }

  choose(name, wait = 0) {
    if (name === this.chosen) return;
    this.chosen = name;
    clearTimeout(this.picking);
    if (this.data.previews) this.picking = setTimeout(() => this.outbox.send({ kind: "pick", label: name }), wait);
    this.draw();
  }

  search(text, from) {
    const order = this.order;
    const wanted = text.trim().toLowerCase();
    const onward = [...order.slice(from), ...order.slice(0, from)];
    const exact = from === 0 ? order.find((name) => name.toLowerCase() === wanted) : undefined;
    const name = wanted ? (exact ?? onward.find((name) => name.toLowerCase().includes(wanted))) : undefined;
    this.choose(name ?? null, 2 * PICK_MS);
    this.rows.get(name)?.scrollIntoView({ block: "nearest" });
  }

  // The other rows move round this one, which would lose its focus and a finger's grip if it were taken out.
  shift(name, target) {
    const [row, rows, from] = [this.rows.get(name), [...this.list.children], this.place(name)];
    if (target < from) row.after(...rows.slice(Math.max(target, 0), from));
    else row.before(...rows.slice(from + 1, target + 1));
  }

  move(name, target, from = this.place(name)) {
    this.shift(name, target);
    const place = this.place(name);
    if (place !== from) this.outbox.send({ kind: "move", label: name, before: this.order[place + 1] ?? null });
    this.rows.get(name).scrollIntoView({ block: "nearest" });
    this.draw();
  }

  click(target) {
    const name = target.closest("li")?.dataset.name;
    if (name === undefined) return;
    if (target.name === "best") this.move(name, Number(target.value));
    else if (target.name) this.move(name, this.place(name) + (target.name === "up" ? -1 : 1));
    else this.choose(name);
  }

  press(event) {
    const name = event.target.closest("li").dataset.name;
    const by = { ArrowUp: -1, ArrowDown: 1, Home: -Infinity, End: Infinity }[event.key];
    if (event.key === "Escape") return this.drag ? this.putDown(false) : this.choose(null);
    if (!by || this.drag) return;
    event.preventDefault();
    const target = clamp(this.place(name) + by, 0, this.rows.size - 1);
    if (event.shiftKey || event.altKey) this.move(name, target);
    this.list.children[target].focus();
    this.choose(this.order[target], PICK_MS);
  }

  pickUp(event) {
    const row = event.target.closest("li");
    const scrolls = event.pointerType === "touch" && !event.target.matches(".grip");
    if (!row || event.button || event.target.matches("button") || scrolls) return;
    const name = row.dataset.name;
    this.drag = { name, from: this.place(name), start: event.clientY, y: event.clientY, moving: false };
    row.setPointerCapture(event.pointerId);
    row.focus({ preventScroll: true });
    this.choose(name);
  }

  carry(event) {
    const drag = this.drag;
    if (!drag) return;
    drag.y = event.clientY;
    if (!drag.moving && Math.abs(drag.y - drag.start) > DRAG_PIXELS) {
      drag.moving = true;
      drag.scrolling = setInterval(() => this.scrollAtEdge(), 16);
      this.rows.get(drag.name).classList.add("dragged");
    }
    if (drag.moving) this.follow();
  }

  follow() {
    const { top, height } = this.list.getBoundingClientRect();
    const view = this.scroller.getBoundingClientRect();
    const y = clamp(this.drag.y, view.top + 1, view.bottom - 1);
    const target = clamp(Math.floor(((y - top) / height) * this.rows.size), 0, this.rows.size - 1);
    if (target === this.place(this.drag.name)) return;
    this.shift(this.drag.name, target);
    this.drawLandings();
  }

  scrollAtEdge() {
    const { top, bottom } = this.scroller.getBoundingClientRect();
    const inside = clamp(this.drag.y, Math.max(top, 0) + EDGE_PIXELS, Math.min(bottom, innerHeight) - EDGE_PIXELS);
    this.scroller.scrollTop += (this.drag.y - inside) / 3;
    this.follow();
  }

  putDown(keep) {
    const drag = this.drag;
    if (!drag) return;
    this.drag = null;
    clearInterval(drag.scrolling);
    this.rows.get(drag.name).classList.remove("dragged");
    this.move(drag.name, keep ? this.place(drag.name) : drag.from, drag.from);
    this.update(this.data);
  }
}

export default mount(OrderList);
