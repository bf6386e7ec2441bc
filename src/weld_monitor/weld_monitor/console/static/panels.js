// Draws one sense's tile. All text is set as text, never as markup.
const HEALTH_ICONS = { good: "tick", doubt: "warn", accusing: "warn", fault: "cross", waiting: "due" };
const HISTORY = 80;

export const fromTemplate = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);

export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function setIcon(parent, name) {
  const use = parent.querySelector("use"), href = `#${name}`;
  if (use.getAttribute("href") !== href) use.setAttribute("href", href);
}

// Keeps one child of `parent` for each item.
export function fill(parent, template, items, draw) {
  while (parent.children.length > items.length) parent.lastElementChild.remove();
  while (parent.children.length < items.length) parent.append(fromTemplate(template));
  items.forEach((item, number) => draw(parent.children[number], item));
}

// The next of 1, 2, 5, 10, 20 and so on.
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= least);
}

const short = (value) => value.toFixed(Math.abs(value) >= 10 ? 1 : 2);
const limit = (value) => String(Number(value.toPrecision(Math.abs(value) >= 100 ? 4 : 3)));

function limitWords({ low, high }) {
  if (low !== null && high !== null) return `${limit(low)} to ${limit(high)}`;
  if (high !== null) return `up to ${limit(high)}`;
  return low === null ? "" : `from ${limit(low)}`;
}

function drawGauge(element, gauge) {
  const { value, low, high } = gauge;
  const isOut = value !== null && (value < (low ?? -Infinity) || value > (high ?? Infinity));
  element.classList.toggle("out", isOut);
  setText(element.querySelector(".name"), gauge.name.replace(" score", ""));
  const arrow = isOut ? (value > (high ?? Infinity) ? "▲ " : "▼ ") : "";
  setText(element.querySelector("b"), value === null ? "–" : `${arrow}${short(value)} ${gauge.unit}`);
  setText(element.querySelector("small"), limitWords(gauge));
  const scale = element.querySelector(".scale"), from = low ?? 0, to = high ?? 2 * low;
  scale.style.visibility = to > from ? "" : "hidden";
  scale.firstElementChild.hidden = value === null;
  scale.firstElementChild.style.left = `${Math.min(Math.max(20 + (60 * (value - from)) / (to - from), 0), 100)}%`;
}

function drawHistory(svg, values, { low, high }) {
  const limits = [low, high].filter((each) => each !== null);
  const all = [...limits, ...values.filter((each) => each !== null)];
  const least = Math.min(...all), most = Math.max(...all), margin = 0.25 * (most - least) || 1;
  const y = (value) => (100 * (most + margin - value)) / (most - least + 2 * margin);
  const step = (value, number) => {
    if (value === null) return "";
    const pen = number && values[number - 1] !== null ? "L" : "M";
    return `${pen}${HISTORY - values.length + number + 1} ${y(value)}`;
  };
  svg.setAttribute("viewBox", `0 0 ${HISTORY} 100`);
  svg.querySelector(".line").setAttribute("d", values.map(step).join(""));
  svg.querySelector(".grid").removeAttribute("d");
  svg.querySelector(".limit").setAttribute("d", limits.map((each) => `M0 ${y(each)}H${HISTORY}`).join(""));
  const band = limits.length === 2 ? { width: HISTORY, y: y(high), height: y(low) - y(high) } : { width: 0 };
  for (const [name, value] of Object.entries(band)) svg.querySelector(".band").setAttribute(name, value);
}

// To scale, unless the section is too tall for the tile. Returns the step of its grid.
function drawProfile(svg, points) {
  if (points.length < 2 || !svg.clientWidth) {
    svg.querySelectorAll("path").forEach((path) => path.removeAttribute("d"));
    return 0;
  }
  const xs = points.map(([x]) => x), zs = points.map(([, z]) => z);
  const left = Math.min(...xs), width = Math.max(...xs) - left || 1;
  const low = Math.min(...zs), high = Math.max(...zs);
  const height = Math.max((width * svg.clientHeight) / svg.clientWidth, 1.3 * (high - low));
  const top = (low + high + height) / 2, below = 2 * height;
  svg.setAttribute("viewBox", `${left + 0.01 * width} 0 ${0.98 * width} ${height}`);
  const line = points.map(([x, z]) => `L${x} ${top - z}`).join("");
  svg.querySelector(".line").setAttribute("d", `M${xs[0]} ${below}${line}V${below}`);
  const stepMm = roundStep(Math.max(width, height) / 20), rules = [];
  for (let x = Math.ceil(left / stepMm) * stepMm; x < left + width; x += stepMm) rules.push(`M${x} 0v${height}`);
  for (let y = top % stepMm; y < height; y += stepMm) rules.push(`M${left} ${y}h${width}`);
  svg.querySelector(".grid").setAttribute("d", rules.join(""));
  return stepMm;
}

// One picture is fetched at a time, so a slow link shows fewer, not older ones.
function drawPicture(image, address) {
  image.hidden = !address;
  if (address && image.complete && image.getAttribute("src") !== address) image.src = address;
}

// `stopFrame` is the recorded frame of the stop, which takes the place of a camera's live picture.
export function drawPanel(element, panel, stopFrame, accuses) {
  // What is wrong with a sense now matters more than what it found before.
  const { health, words } = accuses && panel.health !== "fault" ? { health: "accusing", words: "Found the defect" } : panel;
  Object.assign(element.dataset, { kind: panel.kind, health, sense: panel.name });
  setText(element.querySelector("h2"), panel.title);
  setIcon(element.querySelector(".health"), HEALTH_ICONS[health]);
  setText(element.querySelector(".health span"), words);
  element.querySelector(".held").hidden = !(panel.held || stopFrame) || health === "accusing";
  setText(element.querySelector(".tag"), panel.detail);
  const svg = element.querySelector(".view svg"), image = element.querySelector("img");
  const hasPicture = panel.picture && ["camera", "spectrogram"].includes(panel.kind);
  const live = hasPicture ? `/live/picture?sense=${panel.name}&number=${panel.picture}` : "";
  image.alt = `${panel.title}: ${panel.kind}`;
  drawPicture(image, stopFrame ?? live);
  svg.style.display = panel.profile || panel.history ? "" : "none";
  const gridMm = panel.profile && drawProfile(svg, panel.profile);
  setText(element.querySelector(".key"), gridMm ? `grid ${gridMm} mm` : "");
  if (panel.history) drawHistory(svg, panel.history, panel.gauges[0]);
  fill(element.querySelector(".gauges"), "gauge", panel.gauges, drawGauge);
}
