// The live page. It asks for each state once it has drawn the last.
import { drawPanel, fill, roundStep, setIcon, setText } from "./panels.js";

const LINK_LOST_MS = 800, RECONNECT_MS = 1000, DEAD_SOCKET_MS = 5000, RECORD_RETRY_MS = 700;
const STATE_ICONS = {
  ready: "tick", scanning: "due", welding: "arc", adjusting: "adjust", warning: "warn", would_stop: "warn",
  stopped: "cross", not_ready: "pause", no_link: "unlinked",
};
const RESULTS = {
  ok: ["tick", "OK"], not_ok: ["cross", "not OK"], not_decidable: ["doubt", "not decidable"],
  welding: ["arc", "welding"], due: ["due", "to do"], missing: ["cross", "missing"],
};
const NO_LINK = {
  state: "no_link", word: "No link", headline: "This page has lost the monitor",
  reason: "The state of the cell is not known here.", check: "It reconnects by itself.",
};
const byId = (id) => document.getElementById(id);
const asJson = { headers: { Accept: "application/json" } };
let socket, linkTimer, heardMs = 0;
let stop = { key: "" };

function drawBanner(banner, isLatched) {
  byId("banner").dataset.state = banner.state;
  setIcon(byId("banner"), STATE_ICONS[banner.state]);
  for (const id of ["word", "headline", "reason", "check"]) setText(byId(id), banner[id]);
  document.title = `${banner.word} · Weld Monitor`;
  byId("acknowledge").hidden = !isLatched;
  byId("record").hidden = !(isLatched && stop.record);
  if (!isLatched) setText(byId("answer"), "");
}

function stretch(kind, [fromMm, toMm], lengthMm) {
  const element = document.createElement("span");
  element.className = kind;
  element.style.left = `${(100 * Math.min(fromMm, toMm)) / lengthMm}%`;
  element.style.width = `${(100 * Math.abs(toMm - fromMm)) / lengthMm}%`;
  return element;
}

function drawRuler(lengthMm) {
  const stepMm = roundStep(lengthMm / 9), marks = [];
  for (let number = 0; number * stepMm < 0.95 * lengthMm; number += 1) {
    const mm = number * stepMm;
    marks.push(Object.assign(stretch("", [mm, mm], lengthMm), { textContent: Number(mm.toPrecision(6)) }));
  }
  byId("ruler").replaceChildren(...marks);
}

function drawSeam(seam, serial, isShadow) {
  const names = [serial && `Part ${serial}`, seam?.name ? `seam ${seam.name}` : seam && `weld ${seam.weld}`];
  const name = names.filter(Boolean).join(", ") || "no weld to show";
  setText(byId("seam-name"), name[0].toUpperCase() + name.slice(1));
  setText(byId("seam-place"), seam ? `${seam.welded_mm.toFixed(0)} mm` : "");
  if (!seam) return [byId("track"), byId("ruler")].forEach((each) => each.replaceChildren());
  // A seam of unknown length grows in steps, so that its bar still fills.
  const isOpenEnded = seam.length_mm <= seam.welded_mm && !seam.result;
  const lengthMm = isOpenEnded ? 100 * 2 ** Math.ceil(Math.log2(Math.max(seam.welded_mm / 100, 1))) : seam.length_mm || 1;
  const pieces = [
    stretch("welded", [0, seam.welded_mm], lengthMm),
    ...seam.adjusted_mm.map((span) => stretch("adjusted", span, lengthMm)),
    ...seam.findings.map((finding) => stretch(finding.kind, finding.span_mm, lengthMm)),
  ];
  if (seam.stop_mm !== null) {
    const label = document.createElement("span"), share = (100 * seam.welded_mm) / lengthMm;
    label.className = "label";
    label.textContent = `${isShadow ? "Would stop" : "Stop"} at ${seam.stop_mm.toFixed(0)} mm`;
    // It stands after the bead or before the defect, so that it hides neither.
    const defectsMm = seam.findings.filter((each) => each.kind === "defect").flatMap((each) => each.span_mm);
    const soundShare = (100 * Math.min(seam.stop_mm, ...defectsMm)) / lengthMm;
    if (share < 60) label.style.left = `${share}%`;
    else label.style.right = soundShare > 30 ? `${100 - soundShare}%` : 0;
    pieces.push(label);
  }
  byId("track").replaceChildren(...pieces);
  byId("track").ariaLabel = ["The seam", ...seam.findings.map((each) => `${each.cause} at ${each.span_mm[0].toFixed(0)} mm`)].join(", ");
  drawRuler(lengthMm);
}

function drawChip(element, weld) {
  const [icon, words] = RESULTS[weld.result];
  element.dataset.result = weld.result;
  element.ariaLabel = element.title = `${weld.name}: ${words}`;
  setIcon(element, icon);
  setText(element.querySelector("span"), weld.name);
}

// The record of a stop is written a moment after the stop.
async function findRecord(state) {
  const { sender, weld } = state.seam ?? {};
  const key = state.latched && state.seam?.result ? String(new URLSearchParams({ sender, weld })) : "";
  if (key !== stop.key) stop = { key, askedMs: -Infinity };
  if (!key || stop.record || performance.now() - stop.askedMs < RECORD_RETRY_MS) return;
  const asking = Object.assign(stop, { askedMs: performance.now() });
  Object.assign(asking, await fetch(`/live/stop?${key}`, asJson).then((answer) => answer.json()).catch(() => ({})));
  if (stop.record) byId("record").href = stop.record;
}

function draw(state) {
  findRecord(state);
  drawBanner(state.banner, state.latched);
  byId("shadow").hidden = !state.shadow;
  const modes = [state.rehearsal && "Rehearsal", state.recipe && `Recipe ${state.recipe}`];
  setText(byId("mode"), modes.filter(Boolean).join(" · "));
  const frames = (state.shows_stop && stop.frames) || {};
  fill(byId("panels"), "panel", state.panels, (tile, panel) => drawPanel(tile, panel, frames[panel.name], state.stopped_by.includes(panel.name)));
  drawSeam(state.seam, state.part.serial, state.shadow);
  fill(byId("welds"), "chip", state.part.welds, drawChip);
}

const showLostLink = () => drawBanner(NO_LINK, false);

function connect() {
  const own = new WebSocket(`${location.origin.replace("http", "ws")}/live/states`);
  socket = own;
  heardMs = performance.now();
  let askedMs;
  const ask = () => {
    askedMs = performance.now();
    own.send("next");
  };
  own.onopen = ask;
  own.onmessage = (message) => {
    heardMs = performance.now();
    // A state that was held up on its way is no longer the cell's state.
    if (heardMs - askedMs < LINK_LOST_MS) {
      draw(JSON.parse(message.data));
      clearTimeout(linkTimer);
      linkTimer = setTimeout(showLostLink, LINK_LOST_MS);
    }
    ask();
  };
  own.onclose = async () => {
    if (socket !== own) return;
    showLostLink();
    // A session that has ended leads to the login page.
    const answer = await fetch("/").catch(() => null);
    if (answer?.redirected) location.reload();
  };
}

// A page that nobody sees gives up its link, so that the senses stop drawing for it.
function keepLink() {
  const isDead = performance.now() - heardMs > DEAD_SOCKET_MS;
  if (socket && (document.hidden || isDead || socket.readyState === WebSocket.CLOSED)) {
    socket.close();
    socket = null;
    showLostLink();
  }
  if (!socket && !document.hidden) connect();
}

byId("acknowledge").onclick = async () => {
  setText(byId("answer"), "");
  const answer = await fetch("/live/acknowledge", { method: "POST", ...asJson })
    .then((response) => response.json())
    .catch(() => ({ detail: "the console did not answer" }));
  if (!answer.accepted) setText(byId("answer"), `Refused: ${answer.detail}`);
};
document.addEventListener("visibilitychange", keepLink);
setInterval(keepLink, RECONNECT_MS);
keepLink();
