// DOM helpers. Strings are always inserted as text nodes, so text from a user or a pack is never parsed as HTML.

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
const SVG_TAGS = new Set(["svg", "path", "circle", "text", "g"]);
const COLOUR_COUNT = 8; // style.css defines the classes c0 to c7

// Create a `tag` element. In `attributes`, "on..." keys are event listeners, null values are skipped, and `svg: true`
// selects the SVG namespace for a tag that HTML also has. `children` is flattened; falsy items other than 0 are skipped.
export function createElement(tag, attributes = {}, ...children) {
  const isSvg = SVG_TAGS.has(tag) || attributes.svg;
  const element = isSvg ? document.createElementNS(SVG_NAMESPACE, tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) {
      element.addEventListener(name.slice("on".length), value);
    } else if (name !== "svg" && value != null) {
      element.setAttribute(name, value);
    }
  }
  const visibleChildren = children.flat(Infinity).filter((child) => child || child === 0);
  element.append(...visibleChildren);
  return element;
}

export function getColourClass(colourIndex) {
  return `c${colourIndex % COLOUR_COUNT}`;
}

// Encode `parameters` as a query string, omitting null and undefined values.
function encodeQuery(parameters) {
  const entries = Object.entries(parameters).filter(([, value]) => value != null);
  return new URLSearchParams(entries).toString();
}

// Return the URL fragment of a view: `{ word, pos }`, or `{ sentence, at }` where `at` is "start-end".
export function buildFragment(parameters) {
  return `#${encodeQuery(parameters)}`;
}

export function createWordLink(word, pos, attributes = {}) {
  return createElement("a", { href: buildFragment({ word, pos }), ...attributes }, word);
}

// Return the parsed response body, or throw an Error whose message can be shown to the user.
async function fetchJson(url, options) {
  let response;
  try {
    response = await fetch(url, options);
  } catch {
    throw new Error("The server does not answer.");
  }
  const body = await response.json().catch(() => ({ error: response.statusText }));
  if (!response.ok) throw new Error(body.error);
  return body;
}

export function getJson(route, parameters = {}) {
  return fetchJson(`api/${route}?${encodeQuery(parameters)}`);
}

export function postJson(route, body) {
  return fetchJson(`api/${route}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
}

// The API's spans count Unicode code points, whereas JavaScript string indices count UTF-16 code units.
export function countCodePoints(text) {
  return [...text].length;
}

// Return the parts of `text` before, inside and after the span [start, end), in code points.
export function splitAtSpan(text, [start, end]) {
  const codePoints = [...text];
  const parts = [codePoints.slice(0, start), codePoints.slice(start, end), codePoints.slice(end)];
  return parts.map((part) => part.join(""));
}
