// Runs once in each tab. `given` holds the cookie's name, token, form and days.

// Of two tabs that were opened together by a new visitor, the later takes up the token of the earlier.
const held = document.cookie.match(new RegExp(`(?:^|; )${given.name}=(${given.form})(?:;|$)`))?.[1];
if (held && held !== given.token && sessionStorage.getItem(given.name) !== held) {
  sessionStorage.setItem(given.name, held);
  location.reload();
} else {
  const secure = location.protocol === "https:" ? "; Secure" : "";
  document.cookie = `${given.name}=${given.token}; Max-Age=${given.days * 86400}; Path=/; SameSite=Strict${secure}`;
}

// Streamlit adds a history entry for each change of the query, which would bury the Back button under slider moves.
history.pushState = (state, title, url) => {
  const samePage = new URL(url, location.href).pathname === location.pathname;
  History.prototype[samePage ? "replaceState" : "pushState"].call(history, state, title, url);
};

// Streamlit drops what is done while the connection is down, and does not draw the page again when it returns.
// So the page takes no input meanwhile, and is then loaded afresh from what the server has stored. Before that,
// components get the time to send again whatever the server had not counted.
const RESEND_MS = 3000;
const app = document.querySelector('[data-testid="stApp"]');
window.labelweaveWatch ??= new MutationObserver(() => {
  clearTimeout(window.labelweaveReload);
  if (app.dataset.testConnectionState !== "CONNECTED") {
    document.body.classList.add("lw-offline");
    app.inert = true;
  } else if (document.body.classList.contains("lw-offline")) {
    window.labelweaveReload = setTimeout(() => location.reload(), RESEND_MS);
  }
});
window.labelweaveWatch.observe(app, { attributeFilter: ["data-test-connection-state"] });
