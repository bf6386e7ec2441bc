// Draws regions on a frame, by pointer or by their numbers. They are fractions of the frame.
const SMALLEST = 0.02, MAX_REGIONS = 16;
const SIDES = ["x", "y", "width", "height"];
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const rounded = (value) => Math.round(1000 * value) / 1000;

function edit(editor) {
  const frame = editor.querySelector(".frame"), field = editor.querySelector("[type=hidden]");
  const regions = new Set();

  function save() {
    const names = [...regions].map((region) => region.name);
    for (const { name, row, box, shape } of regions) {
      const isTwice = names.indexOf(name) !== names.lastIndexOf(name);
      row.querySelector("input").setCustomValidity(isTwice ? "Two regions have this name." : "");
      box.firstElementChild.textContent = name;
      const [left, top, width, height] = SIDES.map((side) => `${100 * shape[side]}%`);
      Object.assign(box.style, { left, top, width, height });
    }
    field.value = JSON.stringify(Object.fromEntries([...regions].map(({ name, shape }) => [name, shape])));
  }

  function reshape(region, changes) {
    for (const [side, value] of Object.entries(changes)) {
      region.shape[side] = rounded(value);
      region.row.querySelector(`[data-key=${side}]`).value = Math.round(1000 * value) / 10;
    }
    save();
  }

  function add(name, shape) {
    const row = document.getElementById("region").content.firstElementChild.cloneNode(true);
    const box = document.createElement("div"), region = { name, shape, row, box };
    box.className = "box";
    box.append(document.createElement("span"), document.createElement("i"));
    box.hidden = Boolean(shape.follow_arc);
    row.querySelector("small").hidden = !shape.follow_arc;
    row.querySelector("input").value = name;
    row.oninput = ({ target }) => {
      if (target.dataset.key === "name") region.name = target.value;
      else shape[target.dataset.key] = target.value / 100;
      save();
    };
    row.querySelector("button").onclick = () => {
      regions.delete(region);
      row.remove();
      box.remove();
      save();
    };
    regions.add(region);
    frame.append(box);
    editor.querySelector(".rows").append(row);
    reshape(region, Object.fromEntries(SIDES.map((side) => [side, shape[side]])));
    return region;
  }

  function addNew(shape) {
    const names = [...regions].map((region) => region.name);
    let number = 1;
    while (names.includes(`region${number}`)) number += 1;
    return regions.size < MAX_REGIONS ? add(`region${number}`, shape) : null;
  }

  function place(event) {
    const { left, top, width, height } = frame.getBoundingClientRect();
    return [clamp((event.clientX - left) / width, 0, 1), clamp((event.clientY - top) / height, 0, 1)];
  }

  // A region moves by its name and grows by its corner. Anywhere else, a drag draws a new one.
  frame.onpointerdown = (down) => {
    let region = [...regions].find(({ box }) => box.contains(down.target));
    const [fromX, fromY] = place(down), isMoved = down.target.matches("span"), was = { ...region?.shape };
    const [anchorX, anchorY] = region ? [was.x, was.y] : [fromX, fromY];
    frame.setPointerCapture(down.pointerId);
    frame.onpointermove = (move) => {
      const [x, y] = place(move).map(rounded);
      if (isMoved) {
        const left = clamp(was.x + x - fromX, 0, 1 - was.width), top = clamp(was.y + y - fromY, 0, 1 - was.height);
        return reshape(region, { x: left, y: top });
      }
      const [left, top] = [rounded(anchorX), rounded(anchorY)];
      const shape = { x: Math.min(x, left), y: Math.min(y, top), width: Math.abs(x - left), height: Math.abs(y - top) };
      if (Math.min(shape.width, shape.height) < SMALLEST) return;
      region ??= addNew({ ...shape });
      if (region) reshape(region, shape);
    };
  };
  frame.onlostpointercapture = () => (frame.onpointermove = null);
  editor.querySelector(".add").onclick = () => addNew({ x: 0.3, y: 0.3, width: 0.4, height: 0.4 })?.row.querySelector("input").focus();
  for (const [name, shape] of Object.entries(JSON.parse(field.value))) add(name, shape);
}

document.querySelectorAll(".editor").forEach(edit);
