// Draws the summary's JSON document. Names come from a recording, so they are only ever put into
// text nodes, never into markup.
"use strict";

const summary = JSON.parse(document.getElementById("data").textContent);
const darkMode = matchMedia("(prefers-color-scheme: dark)");
const NR_MEMBER_COLORS = 4;

// Elements

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter((child) => child !== null));
  return node;
}

function html(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function card(title, detail, ...children) {
  return html("div", { class: "card" },
    html("h3", {}, title), html("p", { class: "detail" }, detail), ...children);
}

// A section with no cards is left out.
function addSection(id, title, explanation, layout, cards) {
  if (!cards.length) return;
  document.getElementById("contents").append(html("a", { href: `#${id}` }, title));
  document.querySelector("main").append(
    html("section", { id }, html("h2", {}, title), html("p", {}, explanation),
      html("div", { class: `cards ${layout}` }, cards)));
}

function withTip(node, describe) {
  const tip = document.getElementById("tip");
  node.addEventListener("pointermove", (event) => {
    tip.textContent = describe(event);
    tip.hidden = false;
    tip.style.left = `${Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 20)}px`;
    tip.style.top = `${event.clientY + 16}px`;
  });
  node.addEventListener("pointerleave", () => { tip.hidden = true; });
  return node;
}

// Numbers. Null was not measured.

const NOT_MEASURED = "\u2013";

function percent(value) {
  if (value === null) return NOT_MEASURED;
  return value < 0.05 ? "<0.1%" : `${value.toFixed(1)}%`;
}

function count(value) {
  return value === null ? NOT_MEASURED : value.toLocaleString("en");
}

function scaled(value, step, units) {
  if (value === null) return NOT_MEASURED;
  let unit = 0;
  for (; value >= step && unit + 1 < units.length; unit++) value /= step;
  return `${Number(value.toPrecision(value < 1000 ? 3 : 4))} ${units[unit]}`;
}

const size = (bytes) => scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
const duration = (time) => scaled(time, 1000, ["ns", "\u00b5s", "ms", "s"]);
const hex = (number) => `0x${number.toString(16)}`;
const samples = (item) => `${count(item.samples)} sample${item.samples === 1 ? "" : "s"}`;
const amount = (item) => `${percent(item.percent)} of the cost, ${samples(item)}`;

// Findings

function drawFinding(finding) {
  const row = (label, text, attributes = {}) =>
    [html("dt", {}, label), html("dd", attributes, text)];
  return html("div", { class: "card finding" },
    html("div", { class: "share" }, percent(finding.percent)),
    html("h3", {}, finding.title),
    html("dl", {},
      row("Evidence", finding.evidence),
      row("Where", finding.where, { class: "code" }),
      row("Try", finding.advice)));
}

// Contended lines

function placeInLine(offset, width, lineSize) {
  return `left: ${100 * offset / lineSize}%; width: ${100 * width / lineSize}%;`;
}

// A member whose size is not known is drawn up to the next, and no wider than a word.
function memberSpans(line) {
  return line.members.map((member, i) => {
    const room = (line.members[i + 1]?.offset ?? line.size) - member.offset;
    const width = Math.max(1, Math.min(member.size ?? 8, room));
    const color = `--color: var(--member-${i % NR_MEMBER_COLORS});`;
    return { member, color, style: color + placeInLine(member.offset, width, line.size) };
  });
}

function drawSpan({ member, style }, filled, label) {
  return withTip(html("div", { class: filled ? "span filled" : "span", style }, label),
    () => `${member.name} at ${hex(member.offset)}: ${samples(member)}`);
}

function drawThread(thread, spans) {
  const used = spans.filter(({ member }) => member.users.includes(thread.tid));
  return [
    html("div", { class: "detail" }, `${thread.comm} ${thread.tid}`),
    html("div", { class: "bytes" }, used.map((span) => {
      const writes = span.member.writers.includes(thread.tid);
      return drawSpan(span, writes, writes ? "writes" : "reads");
    })),
  ];
}

function describeUse(use) {
  const place = use.file === null ? use.function : `${use.file}:${use.line} in ${use.function}`;
  return `${use.writes ? "written" : "read"} at ${place}`;
}

function drawLine(line) {
  const spans = memberSpans(line), step = line.size / 8;
  const ticks = Array.from({ length: 8 }, (_, i) =>
    html("div", { style: placeInLine(i * step, step, line.size) }, hex(i * step)));
  const leftOut = (total, shown, noun) => total > shown.length
    ? html("p", { class: "detail" }, `and ${total - shown.length} more ${noun}`) : null;
  const alike = line.alike > 1 ? `, with ${line.alike - 1} more like it` : "";

  return card(`${line.address}: ${line.verdict}`, `${line.object}. ${amount(line)}${alike}`,
    html("div", { class: "line" },
      html("div", {}), html("div", { class: "bytes ruler" }, ticks),
      html("div", {}),
      html("div", { class: "bytes members" },
        spans.map((span) => drawSpan(span, true, span.member.name))),
      line.threads.flatMap((thread) => drawThread(thread, spans))),
    leftOut(line.thread_count, line.threads, "threads"),
    spans.map(({ member, color }) => html("p", {},
      html("span", { class: "swatch", style: color }),
      html("span", { class: "code" }, member.name),
      html("span", { class: "detail" }, ` ${member.uses.map(describeUse).join("; ")}`))),
    leftOut(line.member_count, line.members, "members"));
}

// Heat maps

function heatColors() {
  return getComputedStyle(document.documentElement).getPropertyValue("--heat").trim().split(/\s+/);
}

function blend(colors, part) {
  const at = part * (colors.length - 1), low = Math.min(Math.floor(at), colors.length - 2);
  const channel = (color, i) => parseInt(color.slice(1 + 2 * i, 3 + 2 * i), 16);
  return `rgb(${[0, 1, 2].map((i) =>
    channel(colors[low], i) * (low + 1 - at) + channel(colors[low + 1], i) * (at - low))})`;
}

function paintHeat(canvas, scale, rows) {
  const context = canvas.getContext("2d"), colors = heatColors();
  const most = Math.max(...rows.map((cells) => Math.max(...cells)));
  scale.style.background = `linear-gradient(to right, ${colors})`;
  rows.forEach((cells, row) => cells.forEach((cell, column) => {
    if (!cell) return;
    context.fillStyle = blend(colors, Math.sqrt(cell / most));
    context.fillRect(column, rows.length - 1 - row, 1, 1);
  }));
}

function drawHeatMap(map) {
  const height = map.rows.length, width = map.rows[0].length;
  const canvas = html("canvas", { width, height, role: "img", "aria-label": "Cost by offset and time" });
  const scale = html("span", { class: "scale" });
  const offsetOf = (row) => hex(BigInt(map.first_offset) + BigInt(row) * BigInt(map.row_size));
  const cellAt = (part, cells) => Math.max(0, Math.min(cells - 1, Math.floor(part * cells)));
  const paint = () => paintHeat(canvas, scale, map.rows);
  const details = [
    amount(map.object),
    map.object.size && size(map.object.size),
    summary.inputs.length > 1 && `drawn from ${map.input}`,
  ];

  paint();
  darkMode.addEventListener("change", paint);
  withTip(canvas, (event) => {
    const row = cellAt(1 - event.offsetY / canvas.clientHeight, height);
    const column = cellAt(event.offsetX / canvas.clientWidth, width), cell = map.rows[row][column];
    const when = map.duration ? ` at ${duration(column * map.duration / width)}` : "";
    return `${offsetOf(row)} to ${offsetOf(row + 1)}${when}: ` +
      (cell ? `${Number((cell / 1e4).toPrecision(2))}% of its cost` : "no cost");
  });
  return card(map.object.name, details.filter(Boolean).join(", "),
    html("div", { class: "plot" },
      html("div", { class: "axis vertical" },
        html("span", {}, offsetOf(height)), html("span", {}, offsetOf(0))),
      canvas,
      html("div", {}),
      html("div", { class: "axis" },
        html("span", {}, map.duration ? "0" : "no times"),
        html("span", {}, "less", scale, "more"),
        html("span", {}, map.duration ? duration(map.duration) : ""))));
}

// Latency histograms, all on one logarithmic axis

function drawHistogram(level, lowest, highest) {
  const WIDTH = 340, HEIGHT = 80, MARGIN = 14;
  const x = (cycles) => MARGIN + (WIDTH - 2 * MARGIN) * (Math.log2(cycles) - lowest) / (highest - lowest);
  const upright = (cycles, attributes) =>
    svg("line", { x1: x(cycles), x2: x(cycles), y1: 0, y2: HEIGHT, ...attributes });
  const most = Math.max(...level.histogram.map(([, , share]) => share));
  const ticks = [];

  for (let power = lowest; power <= highest; power += Math.ceil((highest - lowest) / 7))
    ticks.push(upright(2 ** power), svg("text", { x: x(2 ** power), y: HEIGHT + 13 }, count(2 ** power)));
  const bars = level.histogram.map(([from, to, share]) => {
    const height = Math.max(1, HEIGHT * share / most), width = Math.max(1, x(to) - x(from) - 0.7);
    return withTip(svg("rect", { x: x(from), y: HEIGHT - height, width, height }),
      () => `${from} to ${to - 1} cycles: ${percent(share)} of the accesses`);
  });
  return card(level.level,
    `${percent(level.percent)} of the cost, median ${count(level.median)}, 99th ${count(level.p99)}`,
    svg("svg", { class: "histogram", viewBox: `0 0 ${WIDTH} ${HEIGHT + 16}`, role: "img" },
      ticks, bars, upright(level.median, { class: "mark" }), upright(level.p99, { class: "mark" })));
}

function drawHistograms() {
  const measured = summary.levels.filter((level) => level.histogram.length);
  const lowest = Math.min(...measured.map((level) => level.histogram[0][0]));
  const highest = Math.max(...measured.map((level) => level.histogram.at(-1)[1]));
  return measured.map((level) =>
    drawHistogram(level, Math.floor(Math.log2(lowest)), Math.ceil(Math.log2(highest))));
}

// Nodes

function drawNodes() {
  if (!summary.nodes.length) return [];
  const distinct = (key) => [...new Set(summary.nodes.map((pair) => pair[key]))].sort((a, b) => a - b);
  const pairs = new Map(summary.nodes.map((pair) => [`${pair.cpu_node} ${pair.memory_node}`, pair]));
  const memoryNodes = distinct("memory_node"), most = summary.nodes[0].percent || 1;
  const cell = (cpu, memory) => {
    const pair = pairs.get(`${cpu} ${memory}`);
    if (!pair) return html("td", { class: "number" }, NOT_MEASURED);
    const style = `--color: var(--${cpu === memory ? "accent" : "hot"}); --part: ${45 * pair.percent / most}%`;
    return withTip(html("td", { class: "number measured", style }, percent(pair.percent)), () => amount(pair));
  };
  return [html("div", { class: "card scroll" }, html("table", { class: "matrix" },
    html("tr", {}, html("th", {}), memoryNodes.map((node) => html("th", { class: "number" }, `memory ${node}`))),
    distinct("cpu_node").map((cpu) =>
      html("tr", {}, html("th", {}, `CPUs of node ${cpu}`), memoryNodes.map((memory) => cell(cpu, memory))))))];
}

// Tables. A column with `show` holds numbers.

const AMOUNT_COLUMNS = [
  { key: "percent", title: "Cost", show: percent },
  { key: "samples", title: "Samples", show: count },
];

function drawCell(column, row) {
  const value = row[column.key];
  if (!column.show) return html("td", { class: "code" }, value ?? "");
  if (column.key !== "percent") return html("td", { class: "number" }, column.show(value));
  return html("td", { class: "number bar", style: `--part: ${value ?? 0}%` }, column.show(value));
}

function compareBy(column, a, b) {
  const [first, second] = [a[column.key], b[column.key]];
  return column.show ? (first ?? -1) - (second ?? -1) : (first ?? "").localeCompare(second ?? "");
}

function drawTable(title, rows, ownColumns) {
  if (!rows.length) return [];
  const columns = [...AMOUNT_COLUMNS, ...ownColumns], body = html("tbody", {});
  const filter = html("input", { type: "search", placeholder: "Filter", "aria-label": `Filter ${title}` });
  let sorted = columns[0], direction = -1;

  const headings = columns.map((column) => {
    const button = html("button", {}, column.title);
    button.addEventListener("click", () => {
      direction = column === sorted ? -direction : column.show ? -1 : 1;
      sorted = column;
      update();
    });
    return html("th", column.show ? { class: "number" } : {}, button);
  });

  function update() {
    const wanted = filter.value.toLowerCase();
    const matches = (row) =>
      columns.some((column) => !column.show && (row[column.key] ?? "").toLowerCase().includes(wanted));
    columns.forEach((column, i) => headings[i].setAttribute("aria-sort",
      column !== sorted ? "none" : direction > 0 ? "ascending" : "descending"));
    body.replaceChildren(...rows.filter(matches).sort((a, b) => direction * compareBy(sorted, a, b))
      .map((row) => html("tr", {}, columns.map((column) => drawCell(column, row)))));
  }

  filter.addEventListener("input", update);
  update();
  return [html("div", { class: "card" }, filter,
    html("div", { class: "scroll" }, html("table", {}, html("thead", {}, html("tr", {}, headings)), body)))];
}

function addTable(id, title, columns) {
  addSection(id, title, "", "", drawTable(title, summary[id], columns));
}

// The page

document.getElementById("heading").textContent = summary.heading;
addSection("findings", "Findings", "", "", summary.findings.length
  ? summary.findings.map(drawFinding) : [html("p", { class: "card" }, summary.why_no_findings)]);
addSection("lines", "Contended lines", "Each cache line byte by byte, and what each thread does with it.",
  "", summary.contended_lines.map(drawLine));
addSection("heat", "Heat maps", "Cost by offset in the object, upward, and by time.",
  "thirds", summary.heat_maps.map(drawHeatMap));
addSection("latencies", "Latencies", "In cycles. The dashes mark the median and the 99th percentile.",
  "thirds", drawHistograms());
addSection("nodes", "Nodes", "Share of the cost, by where the thread ran and where the memory is.",
  "", drawNodes());
addTable("levels", "Levels", [
  { key: "level", title: "Level" },
  { key: "median", title: "Median", show: count },
  { key: "p99", title: "99th", show: count },
]);
addTable("objects", "Objects", [
  { key: "name", title: "Object" },
  { key: "kind", title: "Kind" },
  { key: "binary", title: "Binary" },
  { key: "size", title: "Size", show: size },
]);
addTable("functions", "Functions", [{ key: "name", title: "Function" }, { key: "binary", title: "Binary" }]);
addTable("members", "Members", [{ key: "name", title: "Member" }]);
addSection("notes", "How to read this", "", "", summary.sampling.notes.length
  ? [html("ul", { class: "card" }, summary.sampling.notes.map((note) => html("li", {}, note)))] : []);
