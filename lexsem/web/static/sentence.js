// The sentence view: the user selects a word, and then a substitute for it.

import { buildFragment, countCodePoints, createElement, createWordLink, postJson, splitAtSpan } from "./dom.js";

// The capture group makes `split` return the words too, at the odd indices.
const WORD_PATTERN = /([\p{L}\p{M}\p{N}]+(?:[-'’][\p{L}\p{M}\p{N}]+)*)/u;
const MAX_SUBSTITUTES = 12;

// `span` is the selected word's [start, end] in code points, or undefined if no word is selected.
export async function renderSentencePage(sentence, span) {
  const sentenceElement = renderSentence(sentence, span);
  if (!span) {
    return [sentenceElement, createElement("p", { class: "notice" }, "Choose a word to see what can replace it.")];
  }
  return [sentenceElement, await renderSubstitutes(sentence, span)];
}

// Render each word as a link that selects it, and the separators as text.
function renderSentence(sentence, selectedSpan) {
  let end = 0;
  const children = sentence.split(WORD_PATTERN).map((segment, index) => {
    const start = end;
    end += countCodePoints(segment);
    const isSeparator = index % 2 === 0;
    if (isSeparator) return segment;
    const isSelected = selectedSpan && start < selectedSpan[1] && end > selectedSpan[0];
    const href = buildFragment({ sentence, at: `${start}-${end}` });
    return createElement("a", { href, "aria-current": isSelected ? "true" : null }, segment);
  });
  return createElement("p", { class: "sentence", onkeydown: selectAdjacentWord }, children);
}

function selectAdjacentWord({ key, target }) {
  const linksByKey = { ArrowLeft: target.previousElementSibling, ArrowRight: target.nextElementSibling };
  const adjacentLink = linksByKey[key];
  adjacentLink?.focus();
  adjacentLink?.click();
}

async function renderSubstitutes(sentence, span) {
  const [, targetWord, suffix] = splitAtSpan(sentence, span);
  const substitutes = await postJson("substitutes", { sentence, target: span, k: MAX_SUBSTITUTES });
  if (substitutes.length === 0) {
    return createElement("p", { class: "notice" }, `Nothing can replace “${targetWord}”.`);
  }
  const maxScore = substitutes[0].score;
  const items = substitutes.map((substitute) => renderSubstitute(substitute, suffix, maxScore));
  return [
    createElement("p", { class: "notice" }, "Instead of ", createWordLink(targetWord)),
    createElement("ol", { class: "substitutes" }, items),
  ];
}

// Render a link to the rewritten sentence, with the substitute selected. `suffix` is the text after the target.
function renderSubstitute({ text, score, sense, sentence }, suffix, maxScore) {
  // A preceding "a" may have become "an", so compute the new span from the end of the sentence.
  const end = countCodePoints(sentence) - countCodePoints(suffix);
  const start = Math.max(end - countCodePoints(text), 0);
  return createElement("li", {},
    createElement("a", { href: buildFragment({ sentence, at: `${start}-${end}` }) },
      createElement("b", {}, text),
      createElement("meter", { value: score, max: maxScore, "aria-hidden": "true" }),
      createElement("span", {}, score.toFixed(2)),
      createElement("small", {}, sense && `as in ${sense}`)));
}
