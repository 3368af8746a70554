// A Plotly chart that keeps its element between runs, and finds for itself what a click or a tap is on.
const CONFIG = { displayModeBar: false, showTips: false };
const TAP_SLACK = 8; // pixels that a pointer may move and still be clicking
const PAINT_MS = 10;
const REACH = { mouse: 20, touch: 30 }; // pixels from a point within which a click is on it

const isZoom = (path) => path.includes(".range[");

let library;
const waiting = new Set();
let painting = false;

// Streamlit's own scripts tell where the app is mounted, whatever the page's address or a proxy's prefix.
function loadPlotly(path) {
  const script = performance.getEntriesByType("resource").find(({ name }) => name.includes("/static/js/"));
  const root = script ? script.name.slice(0, script.name.lastIndexOf("static/js/")) : document.baseURI;
  // The path holds the version, and the server sends no validator, so any copy in the browser's cache is right.
  library ??= fetch(new URL(path, root), { cache: "force-cache" })
    .then(async (response) => {
      if (!response.ok) throw new Error(`Plotly could not be loaded (${response.status}).`);
      const tag = Object.assign(document.createElement("script"), { src: URL.createObjectURL(await response.blob()) });
      await new Promise((onload, onerror) => document.head.append(Object.assign(tag, { onload, onerror })));
      return window.Plotly;
    })
    .catch((error) => {
      library = undefined;
      throw error;
    });
  return library;
}

function lookOf(frame) {
  const style = getComputedStyle(frame);
  const theme = ["text-color", "background-color", "font"].map((name) => style.getPropertyValue(`--st-${name}`).trim());
  return [...theme, frame.clientWidth, frame.clientHeight];
}

function inTheme(layout, [color, bgcolor, family, width, height]) {
  const font = { color, family, size: 12 };
  return {
    ...layout,
    font: { ...font, ...layout.font },
    hoverlabel: { bgcolor, bordercolor: "#8a919c", font, ...layout.hoverlabel },
    width: Math.max(width, layout.meta?.least_width ?? 0),
    height,
    // A finger that drags over a chart means to scroll the page.
    ...(matchMedia("(pointer: coarse)").matches && { dragmode: false }),
  };
}

// Zoom is kept while the axes stand for the same things.
function axesRevision(layout) {
  const axes = Object.entries(layout).filter(([name]) => /^[xy]axis/.test(name));
  return JSON.stringify(axes.map(([, axis]) => [axis.title?.text, axis.type, axis.categoryarray]));
}

function describe(trace, index) {
  return { customdata: trace.customdata[index], point_index: index, curve_number: trace.index };
}

function pointAt(plot, clientX, clientY, reach) {
  const box = plot.getBoundingClientRect();
  const layout = plot._fullLayout;
  let nearest = null;
  let least = layout.hoverdistance === -1 ? Infinity : Math.max(layout.hoverdistance, reach);
  for (const points of plot.calcdata.toReversed()) {
    const { trace } = points[0];
    const plotArea = layout._plots[trace.xaxis + trace.yaxis];
    if (trace.visible !== true || !plotArea) continue;
    const { xaxis, yaxis } = plotArea;
    const [x, y] = [clientX - box.x - xaxis._offset, clientY - box.y - yaxis._offset];
    if (Math.min(x, y, xaxis._length - x, yaxis._length - y) < -TAP_SLACK) continue;
    if (trace.type === "heatmap" && trace.meta?.clickable) {
      const cell = (edges, value) => edges.findLastIndex((edge) => edge <= value);
      const [row, column] = [cell(points[0].y, yaxis.p2c(y)), cell(points[0].x, xaxis.p2c(x))];
      const value = points[0].z[row]?.[column];
      if (Number.isFinite(value)) return nearest ?? { customdata: [row, column, value], curve_number: trace.index };
    }
    if (!trace.customdata) continue;
    for (const [index, point] of points.entries()) {
      if (trace.type === "bar") {
        const [xs, ys] = trace.orientation === "h" ? ["s", "p"] : ["p", "s"];
        const gap = (axis, side, at) => {
          const ends = [axis.c2p(point[`${side}0`]), axis.c2p(point[`${side}1`])];
          return Math.max(Math.min(...ends) - at, at - Math.max(...ends), 0);
        };
        const distance = Math.hypot(gap(xaxis, xs, x), gap(yaxis, ys, y));
        if (distance < least) [nearest, least] = [describe(trace, index), distance];
      } else if (trace.type === "scatter") {
        const distance = Math.hypot(xaxis.c2p(point.x) - x, yaxis.c2p(point.y) - y);
        if (distance < least) [nearest, least] = [describe(trace, index), distance];
      }
    }
  }
  return nearest;
}

function axisLabelAt(plot, target) {
  const tick = target.closest?.("g[class$='tick']");
  const [, letter, number] = tick?.getAttribute("class").match(/^([xy])(\d*)tick$/) ?? [];
  const axis = plot._fullLayout?.[`${letter}axis${number}`];
  if (!axis || (axis.type !== "category" && axis.tickmode !== "array")) return null;
  const position = tick.__data__.x;
  const escaped = axis.type === "category" ? axis._categories[position] : null;
  const name = escaped?.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
  return { axis: letter, position, name };
}

// The point that an axis label names, if it names only one.
function namedPoint(plot, { axis, position }) {
  const found = plot.calcdata.flatMap((points) => {
    const { trace } = points[0];
    if (!trace.customdata || trace.visible !== true) return [];
    const along = trace.type === "bar" && (trace.orientation === "h") === (axis === "y") ? "p" : axis;
    return points.flatMap((point, index) => (point[along] === position ? [describe(trace, index)] : []));
  });
  return found.length === 1 ? found[0] : null;
}

function save(csv, download) {
  const href = URL.createObjectURL(new Blob([csv], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// Charts are drawn one to a frame, from the top of the screen, so that the one being watched waits for no other.
function drawSoon(view) {
  waiting.add(view);
  if (!painting) drawNext();
}

function drawNext() {
  painting = false;
  const rank = ({ frame }) => {
    const { top, bottom } = frame.getBoundingClientRect();
    return bottom < 0 ? innerHeight - top : top;
  };
  for (const view of [...waiting].sort((a, b) => rank(a) - rank(b))) {
    waiting.delete(view);
    painting = view.draw() && !document.hidden; // a hidden tab gets no frames
    if (painting) return requestAnimationFrame(() => setTimeout(drawNext, PAINT_MS));
  }
}

function mount(host) {
  const [frame, plot] = [host.querySelector(".lw-frame"), host.querySelector(".lw-plot")];
  const [reset, enlarge, image, table] = host.querySelectorAll("button");
  const view = { clicks: [] };

  // Returns whether there was anything to draw.
  view.draw = () => {
    if (!frame.clientWidth || !view.Plotly) return false; // in a closed tab or expander
    const look = lookOf(frame);
    if (view.drawn === view.figure && view.look === look.join()) return false;
    // Plotly writes into what it is given, so each drawing starts from the text.
    const { data, layout } = JSON.parse(view.figure);
    // Plotly drops the element of an empty text, and does not bring it back when the point has a text again.
    for (const trace of data.filter(({ text }) => Array.isArray(text))) {
      trace.text = trace.text.map((text) => (text === "" ? " " : text));
    }
    const themed = { uirevision: axesRevision(layout), ...inTheme(layout, look) };
    const first = !view.drawn;
    Object.assign(view, { drawn: view.figure, look: look.join() });
    view.Plotly.react(plot, data, themed, CONFIG);
    if (first) plot.on("plotly_relayout", (change) => (reset.hidden = !Object.keys(change).some(isZoom)));
    reset.hidden ||= !Object.keys(plot._fullLayout._preGUI ?? {}).some(isZoom);
    return true;
  };

  function clickAt({ clientX, clientY, pointerType }, target) {
    if (!plot.calcdata || target.closest(".legend")) return null;
    const label = axisLabelAt(plot, target);
    if (label && view.wants.labels) return { label };
    if (!view.wants.points) return null;
    const point = label ? namedPoint(plot, label) : pointAt(plot, clientX, clientY, REACH[pointerType] ?? REACH.mouse);
    return point && { point };
  }

  // Plotly's own clicks wait for its throttled hover, and two quick ones count as a double click.
  plot.addEventListener(
    "pointerdown",
    (down) => {
      const click = down.button === 0 && clickAt(down, down.target);
      if (!click) return;
      const pressed = new AbortController();
      const options = { capture: true, signal: pressed.signal };
      addEventListener("pointercancel", () => pressed.abort(), options);
      addEventListener(
        "pointerup",
        (up) => {
          pressed.abort();
          if (Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) > TAP_SLACK) return;
          // Streamlit keeps only the last of quick changes, so every click is sent until Python has counted it.
          view.count += 1;
          view.clicks.push({ count: view.count, ...click });
          view.send("clicks", [...view.clicks]);
        },
        options,
      );
    },
    true,
  );
  plot.addEventListener("pointermove", (event) => {
    if (event.buttons) return;
    plot.classList.toggle("lw-clickable", Boolean(clickAt(event, event.target)));
    plot.title = axisLabelAt(plot, event.target)?.name ?? "";
  });

  reset.onclick = () => {
    view.Plotly.purge(plot);
    view.drawn = null;
    view.draw();
  };
  enlarge.hidden = !document.fullscreenEnabled;
  enlarge.onclick = () => frame.requestFullscreen();
  image.onclick = () => {
    const paper_bgcolor = getComputedStyle(frame).getPropertyValue("--st-background-color").trim();
    const figure = { data: plot.data, layout: { ...plot.layout, paper_bgcolor } };
    const { width, height } = plot.layout;
    view.Plotly.downloadImage(figure, { format: "png", filename: view.name, width, height, scale: 2 });
  };
  table.onclick = () => {
    view.tableRequest = Date.now();
    view.trigger("table", view.tableRequest);
  };
  const resizes = new ResizeObserver(() => drawSoon(view));
  resizes.observe(frame);
  view.close = () => {
    resizes.disconnect();
    view.Plotly?.purge(plot);
  };
  return Object.assign(view, { frame });
}

export default function ({ data, parentElement, setStateValue, setTriggerValue }) {
  const host = parentElement.querySelector(".lw-chart");
  const view = (host.view ??= mount(host));
  const text = new TextDecoder().decode(data);
  const line = text.indexOf("\n");
  const { alt, name, height, counted, wants, plotly, table } = JSON.parse(text.slice(0, line));
  Object.assign(view, { figure: text.slice(line + 1), name, wants, send: setStateValue, trigger: setTriggerValue });
  if (table && table.request === view.tableRequest) {
    view.tableRequest = null;
    save(table.csv, `${name}.csv`);
  }
  view.count = Math.max(view.count ?? 0, counted);
  view.clicks = view.clicks.filter(({ count }) => count > counted);
  view.frame.ariaLabel = alt;
  view.frame.style.height = `${height}px`;
  loadPlotly(plotly).then(
    (Plotly) => drawSoon(Object.assign(view, { Plotly })),
    (error) => (view.frame.firstElementChild.textContent = `${alt} ${error.message}`),
  );
  return view.close;
}
