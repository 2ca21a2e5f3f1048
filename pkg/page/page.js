// Without this script the page shows every build. With it, it shows the path from the one that the address names.
const picker = document.getElementById("version");
const graph = document.getElementById("graph");
const byVersion = (selector) => new Map([...document.querySelectorAll(selector)].map((element) => [element.dataset.version, element]));
const sections = byVersion("section");
const nodes = byVersion(".node");
const head = picker.value;

function pathFrom(version) {
  const path = new Set();
  for (let at = version; sections.has(at) && !path.has(at); at = sections.get(at).dataset.next) {
    path.add(at);
  }
  return path;
}

function describe([from, ...stops]) {
  if (stops.length === 0) {
    return `There is no upgrade from ${from}. Pick an earlier version to see its path.`;
  }
  const count = stops.length === 1 ? "One upgrade leads" : `${stops.length} upgrades lead`;
  return `${count} from ${from} to ${stops.at(-1)}.`;
}

function show() {
  const asked = location.hash.slice(1);
  const version = sections.has(asked) ? asked : head;
  const path = pathFrom(version);

  picker.value = version;
  document.getElementById("route").value = describe(path);
  for (const [each, section] of sections) {
    section.hidden = !path.has(each);
    section.querySelector(".build").open = each === version && path.size === 1;
    nodes.get(each).classList.toggle("on-path", path.has(each));
  }

  const box = nodes.get(version).querySelector("svg");
  graph.scrollTo(box.x.baseVal.value - graph.clientWidth / 3, box.y.baseVal.value - graph.clientHeight * 2 / 3);
}

picker.addEventListener("change", () => location.replace("#" + picker.value));
addEventListener("hashchange", show);
document.getElementById("picker").hidden = false;
show();
