// GCC's chain beside NCC's. Every n's order comes in advance, so a step is drawn at once and Python is told afterwards.
const ROW = 28;
const PLAY_MS = 1100;
const TELL_MS = 250;
const MOST_GLIDING_LINES = 60;

class Stepper {
  constructor(root, outbox) {
    this.outbox = outbox;
    this.find = (selector) => root.querySelector(selector);
    [this.slider, this.board] = ["input", ".board"].map(this.find);
    [this.labelTemplate, this.arrowTemplate] = this.find("template").content.children;
    this.slider.oninput = () => this.step(Number(this.slider.value));
    this.find("[name=fewer]").onclick = () => this.step(this.n - 1);
    this.find("[name=more]").onclick = () => this.step(this.n + 1);
    this.find("[name=play]").onclick = () => (this.playing ? this.step(this.n) : this.play(this.data.least));
    this.board.onclick = ({ target }) => this.explain(target.closest(".label"));
    this.board.onkeydown = (event) => this.press(event);
    new ResizeObserver(() => this.data && this.writeNames()).observe(this.board);
  }

  update(data) {
    const { labels, explained } = this.data ?? {};
    const changed = (before, now) => JSON.stringify(before) !== JSON.stringify(now);
    this.data = data;
    if (changed(labels, data.labels)) this.build();
    if (!this.telling && !this.playing && !this.outbox.waiting.length) this.n = data.n;
    Object.assign(this.slider, { min: data.least, max: data.most });
    this.n = clamp(this.n, data.least, data.most);
    this.writeNames();
    this.draw();
    if (changed(explained, data.explained)) this.reveal((data.explained[1] - 1) * ROW);
  }

  build() {
    const { labels } = this.data;
    const svg = this.find("svg");
    this.board.style.height = `${labels.length * ROW}px`;
    svg.setAttribute("viewBox", `0 0 100 ${labels.length * ROW}`);
    this.paths = labels.map(() => document.createElementNS(svg.namespaceURI, "path"));
    svg.replaceChildren(...this.paths);
    for (const kind of ["finding", "settling"]) this.find(`.${kind}`).replaceChildren();
    this.columns = {};
    for (const method of ["gcc", "ncc"]) {
      const buttons = labels.map((title) => Object.assign(this.labelTemplate.cloneNode(true), { title, method }));
      const arrows = labels.slice(1).map(() => this.arrowTemplate.cloneNode());
      arrows.forEach((arrow, k) => (arrow.style.top = `${(k + 0.5) * ROW}px`));
      this.find(`.${method}`).replaceChildren(...buttons, ...arrows);
      this.columns[method] = { buttons, arrows };
    }
  }

  writeNames() {
    const short = fitting(this.board, this.data.shortened, this.find(".gcc").clientWidth - 42);
    for (const { buttons } of Object.values(this.columns))
      buttons.forEach((button, label) => write(button.lastChild, short[label]));
  }

  draw() {
    const { data, n } = this;
    const chains = { gcc: data.gcc, ncc: data.ncc[n] };
    const earlier = data.ncc[n - 1] ?? chains.ncc;
    const apart = (label) => chains.gcc.places[label] !== chains.ncc.places[label];
    const { scrollTop, clientHeight } = this.find(".scroller");
    const inView = (place) => (place + 1) * ROW > scrollTop && place * ROW < scrollTop + clientHeight;
    for (const [method, { places, arrows }] of Object.entries(chains)) {
      this.columns[method].arrows.forEach((arrow, k) => write(arrow, arrows[k]));
      this.columns[method].buttons.forEach((button, label) => {
        const current = method === data.explained[0] && places[label] + 1 === data.explained[1];
        // Hundreds of glides that nobody sees would take longer to start than a step should.
        button.classList.toggle("glides", inView(button.step - 1) || inView(places[label]));
        button.step = places[label] + 1;
        button.style.transform = `translateY(${places[label] * ROW}px)`;
        button.classList.toggle("apart", apart(label));
        button.classList.toggle("moved", method === "ncc" && places[label] !== earlier.places[label]);
        if (button.ariaCurrent !== String(current))
          Object.assign(button, { ariaCurrent: current, tabIndex: current ? 0 : -1 });
        write(button.children[1], String(button.step));
      });
    }
    this.paths.forEach((path, label) => {
      const [left, right] = [chains.gcc, chains.ncc].map(({ places }) => (places[label] + 0.5) * ROW);
      path.classList.toggle("glides", this.paths.length <= MOST_GLIDING_LINES);
      path.setAttribute("d", `M0 ${left}L100 ${right}`);
      path.classList.toggle("apart", apart(label));
    });
    this.slider.value = this.find("output").value = n;
    this.find("[name=fewer]").disabled = n === data.least;
    this.find("[name=more]").disabled = n === data.most;
    write(this.find("[name=play]"), this.playing ? "Stop" : "Play");
    write(this.find(".heads").lastChild, `NCC, n = ${n}`);
    for (const kind of ["finding", "settling"]) {
      const place = this.find(`.${kind}`);
      Object.entries(data.ncc).forEach(([each, chain], k) => {
        const sentence = place.children[k] ?? place.appendChild(document.createElement("p"));
        write(sentence, chain[kind]);
        sentence.ariaHidden = Number(each) !== n;
      });
    }
  }

  step(n, next = null) {
    clearTimeout(this.playing);
    this.playing = next && setTimeout(next, PLAY_MS);
    this.n = n;
    this.draw();
    clearTimeout(this.telling);
    this.telling = setTimeout(() => this.tell(), TELL_MS);
  }

  play(n) {
    this.step(n, n < Math.max(this.data.settled, this.data.least + 1) ? () => this.play(n + 1) : null);
  }

  tell(explained = null) {
    clearTimeout(this.telling);
    this.telling = null;
    this.outbox.send({ n: this.n, explained });
  }

  explain(button) {
    if (button) this.tell([button.method, button.step]);
  }

  press(event) {
    const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    const next = this.columns[event.target.method]?.buttons.find((button) => button.step === event.target.step + by);
    if (!next) return;
    event.preventDefault();
    next.focus();
  }

  reveal(top) {
    const scroller = this.find(".scroller");
    scroller.scrollTop = clamp(scroller.scrollTop, top + 2 * ROW - scroller.clientHeight, top - ROW);
  }
}

function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export default mount(Stepper);
