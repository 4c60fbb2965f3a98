// Routing and search. The URL fragment encodes the current view, so every view has a link and Back works.

import { buildFragment, createElement, createWordLink, getJson } from "./dom.js";
import { renderSentencePage } from "./sentence.js";
import { renderWordPage } from "./word.js";

const MAX_PHRASE_WORDS = 4;
const EXAMPLE_WORDS = ["bright", "charge", "bug", "warm", "give up"];
const EXAMPLE_SENTENCE = { sentence: "She runs a small company with a bright future.", at: "4-8" };

const mainElement = document.querySelector("main");
const searchInput = document.querySelector("#query");
const statusElement = document.querySelector("#status");
let latestRenderId = 0;

function renderWelcomePage() {
  return createElement("div", { class: "welcome" },
    createElement("h1", {}, "What else can it be said as?"),
    createElement("p", {}, "Look up a word for its senses, or paste a sentence and swap its words."),
    createElement("p", { class: "chips c0" },
      EXAMPLE_WORDS.map((word) => createWordLink(word)),
      createElement("a", { href: buildFragment(EXAMPLE_SENTENCE) }, EXAMPLE_SENTENCE.sentence)));
}

// Return the content for a view's fragment parameters, or an alert if a request fails.
async function renderPage({ word, pos, sentence, at }) {
  try {
    if (sentence) {
      const span = at?.split("-").map(Number);
      return await renderSentencePage(sentence, span);
    }
    if (word) return await renderWordPage(word, pos);
    return renderWelcomePage();
  } catch (error) {
    return createElement("p", { class: "notice", role: "alert" }, error.message);
  }
}

async function showCurrentView() {
  const view = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const renderId = ++latestRenderId;
  const wasFocusInSentence = Boolean(document.activeElement.closest(".sentence, .substitutes"));
  const wasFocusInMain = mainElement.contains(document.activeElement);

  const content = await renderPage(view);
  if (renderId !== latestRenderId) return; // a later navigation superseded this one

  mainElement.replaceChildren(createElement("div", {}, content));
  searchInput.value = view.sentence ?? view.word ?? "";
  const title = searchInput.value ? `${searchInput.value} · lexsem` : "lexsem";
  document.title = title;
  statusElement.textContent = title;
  restoreFocus(wasFocusInSentence, wasFocusInMain);
}

// Replacing the content removes the focused element, so move the focus into the new content.
function restoreFocus(wasFocusInSentence, wasFocusInMain) {
  const selectedWordLink = mainElement.querySelector(".sentence [aria-current]");
  if (wasFocusInSentence && selectedWordLink) {
    selectedWordLink.focus({ preventScroll: true });
  } else if (wasFocusInMain) {
    mainElement.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
}

// Return whether `text` is a single word, or a short phrase that has paraphrases. Anything else is a sentence.
async function isWordOrPhrase(text) {
  const wordCount = text.split(/\s+/).length;
  if (wordCount === 1) return true;
  if (wordCount > MAX_PHRASE_WORDS) return false;
  const paraphrases = await getJson("paraphrases", { word: text, k: 1 }).catch(() => []);
  return paraphrases.length > 0;
}

async function submitSearch(event) {
  event.preventDefault();
  const text = searchInput.value.trim();
  const view = (await isWordOrPhrase(text)) ? { word: text || null } : { sentence: text };
  location.hash = buildFragment(view);
}

function handleSearchShortcut(event) {
  if (event.key === "/" && event.target !== searchInput) {
    event.preventDefault();
    searchInput.focus();
    searchInput.select();
  }
}

document.querySelector("form").addEventListener("submit", submitSearch);
addEventListener("keydown", handleSearchShortcut);
addEventListener("hashchange", showCurrentView);
showCurrentView();
