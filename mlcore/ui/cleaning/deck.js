// One entry of the queue at a time. Answers show at once, and are sent until Python has counted them.
const ACTIONS = { y: "yes", n: "no", s: "skip", u: "undo" };
const REACTION_MS = 400;
const TAKES_TEXT = "textarea, [contenteditable], input:not([type=checkbox], [type=radio], [type=range])";

const idOf = (entry) => JSON.stringify([entry.row, entry.label]);
const contentOf = (entry) => JSON.stringify({ ...entry, offers: undefined });
const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });

export default function ({ data, parentElement, setTriggerValue }) {
  const deck = parentElement.querySelector(".lw-deck");
  const part = (name) => deck.querySelector(`.lw-${name}`);
  const button = (name) => deck.querySelector(`button[name="${name}"]`);
  const adder = deck.querySelector("input");
  deck.style.height = `${data.height}px`;
  // unsent: keys that Python has not counted. answered: entries to show again on undo, the latest last.
  const own = (deck.own ??= { count: data.counted, unsent: [], answered: [], view: data.view });
  own.unsent = own.unsent.filter(({ key }) => key.count > data.counted);
  own.count = Math.max(own.count, data.counted);
  if (own.view !== data.view) {
    Object.assign(own, { view: data.view, answered: [] });
    deck.focus({ preventScroll: true });
  }

  // The queue as it will be once Python has caught up.
  function expected() {
    let entries = data.entries;
    for (const { key, entry } of own.unsent.filter((each) => each.entry)) {
      entries = entries.filter((other) => idOf(other) !== idOf(entry));
      if (key.action === "undo") entries = [entry, ...entries];
    }
    return entries;
  }

  function answer(action) {
    if (button(action).disabled || button(action).hidden || performance.now() < own.deafUntil) return;
    const entry = action === "undo" ? own.answered.pop() : own.shown;
    if (action !== "undo") own.answered.push(entry);
    const labels = entry?.offers.filter((offer) => offer.on).map((offer) => offer.name);
    const key = { count: ++own.count, action, row: entry?.row, label: entry?.label, on: entry?.on, labels };
    own.unsent.push({ key, entry });
    setTriggerValue("keys", own.unsent.map((each) => each.key));
    draw();
  }

  function drawOffers() {
    const chips = own.shown.offers.map((offer, place) => {
      const chip = element("button", ` ${offer.title} ${offer.chance}`);
      if (place < 9) chip.prepend(element("kbd", place + 1));
      chip.onclick = () => {
        offer.on = !offer.on;
        chip.ariaPressed = offer.on;
      };
      chip.ariaPressed = offer.on;
      return chip;
    });
    part("offers").replaceChildren(...chips);
  }

  function draw() {
    const entries = expected();
    const [entry] = entries;
    const left = data.left + entries.length - data.entries.length;
    // The entry on screen keeps its scroll position and the labels chosen so far.
    if (!entry || !own.shown || contentOf(entry) !== contentOf(own.shown)) {
      own.shown = entry;
      part("question").textContent = entry?.question ?? (left ? "…" : "Nothing left here");
      part("verdict").textContent = entry?.verdict ?? (left ? "" : data.empty);
      part("cells").innerHTML = entry?.cells ?? "";
      part("reasons").textContent = entry?.reasons ?? "";
      part("entry").scrollTop = 0;
      if (entry) drawOffers();
    }
    const wholeRow = entry?.label === "";
    deck.dataset.entry = entry ? idOf(entry) : "";
    part("reasons").hidden = !entry?.reasons;
    part("choices").hidden = !wholeRow;
    part("left").textContent = left ? `${left.toLocaleString("en")} left` : "";
    button("yes").firstChild.textContent = wholeRow ? "Save" : "Yes";
    button("no").hidden = wholeRow;
    for (const name of ["yes", "no", "skip"]) button(name).disabled = !entry;
    button("undo").disabled = !data.canUndo && !own.unsent.length;
  }

  const known = deck.querySelector("datalist");
  if (JSON.stringify(own.labels) !== JSON.stringify(data.labels)) {
    own.labels = data.labels;
    known.replaceChildren(...data.labels.map((value) => Object.assign(document.createElement("option"), { value })));
  }
  adder.onchange = () => {
    const name = adder.value;
    if (!own.shown || !data.labels.includes(name)) return;
    const { offers } = own.shown;
    if (!offers.some((offer) => offer.name === name)) offers.push({ name, title: name, chance: "" });
    offers.find((offer) => offer.name === name).on = true;
    adder.value = "";
    drawOffers();
    deck.focus({ preventScroll: true });
  };
  for (const action of Object.values(ACTIONS)) button(action).onclick = () => answer(action);

  document.removeEventListener("keydown", own.listener);
  own.listener = (event) => {
    const typing = event.target.closest?.(TAKES_TEXT);
    const { top, bottom } = deck.getBoundingClientRect();
    // Nobody decides on an entry that they cannot see.
    const unseen = !deck.isConnected || deck.closest("[inert]") || bottom < 80 || top > innerHeight;
    if (typing || unseen || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    if (ACTIONS[event.key.toLowerCase()]) answer(ACTIONS[event.key.toLowerCase()]);
    else if (own.shown && /^[1-9]$/.test(event.key)) part("offers").children[event.key - 1]?.click();
  };
  document.addEventListener("keydown", own.listener);
  const before = deck.dataset.entry;
  draw();
  // An answer that was meant for an entry must not fall on one that a finished search has just put in its place.
  if (before && before !== deck.dataset.entry) own.deafUntil = performance.now() + REACTION_MS;
  return () => document.removeEventListener("keydown", own.listener);
}
