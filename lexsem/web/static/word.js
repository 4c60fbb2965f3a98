// The word view: the word's senses, its paraphrase graph, and an adjective's intensity scale.

import { buildFragment, createElement, createWordLink, getColourClass, getJson, splitAtSpan } from "./dom.js";

const POS_NAMES = { n: "noun", v: "verb", a: "adjective", r: "adverb", x: "other" };
const MAX_PARAPHRASES = 50;
const MAX_TRANSLATIONS = 5;
const GRAPH_RADIUS = 150;
const LABEL_OFFSET = 11;
// An edge's control point is the sum of its endpoints divided by this. 2 gives a straight line; more bends it inwards.
const CONTROL_POINT_DIVISOR = 3.6;
const QUARTER_TURN = 0.25;

// Render the entry of `word` whose part of speech is `pos`, or else its first entry.
export async function renderWordPage(word, pos) {
  const entries = await getJson("explain", { word, k: MAX_PARAPHRASES });
  if (entries.length === 0) return renderUnknownWord(word);
  const entry = entries.find((candidate) => candidate.pos === pos) ?? entries[0];

  const graphRequest = getJson("graph", { word: entry.lemma, pos: entry.pos });
  const scaleRequest = entry.pos === "a" ? getJson("scale", { word: entry.lemma }).catch(() => null) : null;
  const [graph, scale] = await Promise.all([graphRequest, scaleRequest]);

  const tabs = entries.map((tabEntry) => renderEntryTab(word, tabEntry, entry));
  const senseItems = entry.senses.map((sense, senseIndex) => renderSense(sense, senseIndex, entry));
  return [
    createElement("div", { class: "title" },
      createElement("h1", {}, entry.lemma),
      createElement("nav", { "aria-label": "Part of speech" }, tabs)),
    scale?.groups.length > 1 && renderScale(scale, entry.lemma),
    createElement("div", { class: "columns" },
      createElement("div", {},
        createElement("ol", { class: "senses" }, senseItems),
        renderParaphraseTable(entry.paraphrases)),
      graph && createElement("figure", {},
        renderGraph(graph),
        createElement("figcaption", {}, "A line joins two words that also paraphrase each other."))),
  ];
}

async function renderUnknownWord(word) {
  const suggestions = await getJson("suggest", { word });
  const links = suggestions.map((suggestion, index) => [index > 0 && " or ", createWordLink(suggestion)]);
  const hint = links.length > 0 && [" Did you mean ", links, "?"];
  return createElement("p", { class: "notice" }, `Nothing for “${word}”.`, hint);
}

function renderEntryTab(word, entry, selectedEntry) {
  const posName = POS_NAMES[entry.pos];
  const label = entry.lemma === selectedEntry.lemma ? posName : `${entry.lemma}, ${posName}`;
  const href = buildFragment({ word, pos: entry.pos });
  return createElement("a", { href, "aria-current": entry === selectedEntry ? "page" : null }, label);
}

function renderSense({ label, words, weight, examples }, senseIndex, entry) {
  const translations = entry.translations[senseIndex].slice(0, MAX_TRANSLATIONS);
  return createElement("li", { class: getColourClass(senseIndex) },
    createElement("h2", {},
      label,
      createElement("span", { title: "Share of the word's use" }, formatPercentage(weight))),
    createElement("p", { class: "chips" }, words.map((word) => createWordLink(word, entry.pos))),
    translations.length > 0 && createElement("p", { class: "translations" }, translations.map(renderTranslation)),
    examples.map(renderExample));
}

function formatPercentage(fraction) {
  return `${Math.round(100 * fraction)}%`;
}

function renderTranslation({ text, language }) {
  return createElement("span", {}, createElement("bdi", {}, text), createElement("small", {}, language));
}

function renderExample({ sentence, span }) {
  const [prefix, targetWord, suffix] = splitAtSpan(sentence, span);
  const link = createElement("a", { href: buildFragment({ sentence, at: span.join("-") }) }, targetWord);
  return createElement("blockquote", {}, prefix, link, suffix);
}

function renderParaphraseTable(paraphrases) {
  const headerCells = ["Paraphrase", "Score", "Relation"].map((heading) => createElement("th", {}, heading));
  return createElement("details", {},
    createElement("summary", {}, "Paraphrases by score"),
    createElement("table", {}, createElement("tr", {}, headerCells), paraphrases.map(renderParaphraseRow)));
}

function renderParaphraseRow({ text, pos, score, relation }) {
  return createElement("tr", {},
    createElement("td", {}, createWordLink(text, pos)),
    createElement("td", {}, score.toFixed(2)),
    createElement("td", {}, relation));
}

// `middle` is the index in `groups` where the upper half starts. Colour strength increases towards both ends.
function renderScale({ groups, middle }, selectedLemma) {
  const items = groups.map((group, index) => {
    const isLowerHalf = index < middle;
    const halfSize = isLowerHalf ? middle : groups.length - middle;
    const rankFromMiddle = isLowerHalf ? middle - index : index - middle + 1;
    const links = group.map((word) =>
      createWordLink(word, "a", { "aria-current": word === selectedLemma ? "true" : null }));
    const item = createElement("li", { class: getColourClass(isLowerHalf ? 0 : 1) }, links);
    item.style.setProperty("--strength", formatPercentage(rankFromMiddle / halfSize));
    return item;
  });
  return createElement("ol", { class: "scale", "aria-label": "Intensity" }, items);
}

// Lay out `nodes`, which are sorted by sense, on a circle with one empty slot before each sense.
// Angles are in turns (1 is a full circle), clockwise from the x axis. Slot 0 is at the top.
function renderGraph({ lemma, pos, nodes, links }) {
  const senseCount = nodes.at(-1).sense + 1;
  const slotCount = nodes.length + senseCount;
  const angles = nodes.map((node, index) => (index + node.sense + 1) / slotCount - QUARTER_TURN);
  const edgeElements = links.map((link) => renderEdge(link, nodes, angles));

  // Highlight the edges of the node at `nodeIndex`, or no edges if it is null.
  function highlightEdges(nodeIndex) {
    links.forEach(({ one, other }, linkIndex) => {
      edgeElements[linkIndex].classList.toggle("highlighted", nodeIndex === one || nodeIndex === other);
    });
  }

  const nodeElements = nodes.map((node, index) => renderNode(node, pos, angles[index], {
    onmouseenter: () => highlightEdges(index),
    onfocus: () => highlightEdges(index),
    onmouseleave: () => highlightEdges(null),
    onblur: () => highlightEdges(null),
  }));
  const attributes = { viewBox: "-270 -270 540 540", role: "group", "aria-label": `Paraphrases of ${lemma}` };
  return createElement("svg", attributes, edgeElements, nodeElements);
}

function computePoint(angle) {
  const radians = 2 * Math.PI * angle;
  return [GRAPH_RADIUS * Math.cos(radians), GRAPH_RADIUS * Math.sin(radians)];
}

// Render a quadratic curve between the nodes at the indices `one` and `other`.
function renderEdge({ one, other }, nodes, angles) {
  const [startX, startY] = computePoint(angles[one]);
  const [endX, endY] = computePoint(angles[other]);
  const controlX = (startX + endX) / CONTROL_POINT_DIVISOR;
  const controlY = (startY + endY) / CONTROL_POINT_DIVISOR;
  const isWithinSense = nodes[one].sense === nodes[other].sense;
  return createElement("path", {
    d: `M${startX},${startY}Q${controlX},${controlY} ${endX},${endY}`,
    class: isWithinSense ? getColourClass(nodes[one].sense) : "cross-sense",
  });
}

// Labels on the left half of the circle are rotated by 180 degrees, so that they are not upside down.
function renderNode({ text, score, sense }, pos, angle, listeners) {
  const isOnLeft = angle > QUARTER_TURN;
  const href = buildFragment({ word: text, pos });
  const transform = `rotate(${360 * angle}) translate(${GRAPH_RADIUS}) rotate(${isOnLeft ? 180 : 0})`;
  const labelAttributes = { x: isOnLeft ? -LABEL_OFFSET : LABEL_OFFSET, "text-anchor": isOnLeft ? "end" : "start" };
  return createElement("a", { svg: true, href, class: getColourClass(sense), ...listeners },
    createElement("g", { transform },
      createElement("circle", { r: 1 + score }),
      createElement("text", labelAttributes, text)));
}
