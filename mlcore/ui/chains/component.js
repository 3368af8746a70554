const RESEND_MS = 1500; // well within the time that a page waits before it reloads after a disconnection
const PIXELS_PER_CHARACTER = 6.7;
const SMALL_PIXELS_PER_CHARACTER = 7;
const READABLE_CHARACTERS = 20;

// Streamlit merges triggers that come quickly and drops those sent while disconnected. So every message that Python has
// not counted is sent with each new one, and again after a while.
class Outbox {
  sender = Math.random().toString(36).slice(2);
  count = 0;
  waiting = [];

  constructor(element) {
    this.element = element;
  }

  update(counted, trigger) {
    this.trigger = trigger;
    this.waiting = this.waiting.filter((message) => message.count > (counted[this.sender] ?? 0));
  }

  send(message) {
    this.waiting.push({ ...message, sender: this.sender, count: ++this.count });
    this.flush();
  }

  flush() {
    clearTimeout(this.timer);
    if (!this.waiting.length || !this.element.isConnected) return;
    this.timer = setTimeout(() => this.flush(), RESEND_MS);
    this.trigger("messages", [...this.waiting]);
  }
}

// The longest form of the names that fits this many pixels. Where one line would hold too little, they get two small
// ones, which may break after punctuation.
function fitting(root, shortened, pixels) {
  const lengths = Object.keys(shortened).map(Number);
  const tight = pixels / PIXELS_PER_CHARACTER < Math.min(lengths.at(-1), READABLE_CHARACTERS);
  const room = tight ? (2 * pixels) / SMALL_PIXELS_PER_CHARACTER : pixels / PIXELS_PER_CHARACTER;
  root.classList.toggle("tight", tight);
  const names = shortened[lengths.findLast((length) => length <= room) ?? lengths[0]];
  return tight ? names.map((name) => name.replace(/[:_/.…]+/g, "$&\u200b")) : names;
}

// Streamlit calls a component's function after every run. The view is made once, and then told the new data.
function mount(View) {
  return ({ data, parentElement, setTriggerValue }) => {
    const root = parentElement.querySelector(".root");
    root.outbox ??= new Outbox(root);
    root.outbox.update(data.counted, setTriggerValue);
    (root.view ??= new View(root, root.outbox)).update(data);
  };
}

function clamp(value, least, most) {
  return Math.max(least, Math.min(most, value));
}
