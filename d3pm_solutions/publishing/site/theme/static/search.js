// Pagefind's search, over the index that searching.py prepared: there, each Chinese character is a word.

const UNSPACED = "[\u3001-\u9fff\uff01-\uff5e]";
const eachCharacter = new RegExp(UNSPACED, "g");
const addedSpaces = new RegExp(`(?<=${UNSPACED}(?:</mark>)?) +(?=(?:<mark>)?${UNSPACED})| *([，。、：；（）]) *`, "g");
const severalTerms = new RegExp(`${UNSPACED}\\s+${UNSPACED}`);

function processTerm(term) {
  history.replaceState(null, "", `?${new URLSearchParams({ q: term })}`); // for Back and the switch
  const spaced = term.replace(eachCharacter, " $& ");
  if (spaced === term || severalTerms.test(term)) return spaced;
  return `"${spaced.replaceAll('"', "").trim().replace(/\s+/g, " ")}"`;
}

function processResult(result) {
  for (const part of [result, result.meta, ...result.sub_results]) {
    for (const key of ["title", "excerpt"]) part[key] &&= part[key].replace(addedSpaces, "$1");
  }
  return result;
}

new PagefindUI({
  element: "#d3pm-search",
  showSubResults: true,
  showImages: false,
  excerptLength: 30,
  pageSize: 12,
  processTerm,
  processResult,
}).triggerSearch(new URLSearchParams(location.search).get("q") ?? "");
