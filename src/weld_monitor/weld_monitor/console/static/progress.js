// Follows something that takes a while, and loads the page again when it is over.
const PERIOD_MS = 700;
const element = document.querySelector("[data-progress]");

async function follow() {
  const state = await fetch(element.dataset.progress).then((answer) => answer.json()).catch(() => null);
  const isTyping = document.activeElement.matches("input");
  if (state && !state.step && !isTyping) return location.reload();
  const bar = element.querySelector("progress");
  if (state?.step && bar) {
    Object.assign(bar, { max: state.total, value: state.done });
    const step = state.step[0].toUpperCase() + state.step.slice(1);
    document.getElementById("step").textContent = `${step}: ${state.done} of ${state.total}`;
  }
  setTimeout(follow, PERIOD_MS);
}

if (element) follow();
