"""Other people's figures, as further rows of the tables with these titles. Each names its system and its year.

A row goes only under a table of the same set, split and metric. "Thesis" is Cocos (2019), which used PPDB 2.0 and
4 billion words of Gigaword.
"""

_ADDCOS = "AddCos on dependency vectors (Melamud et al. 2015), as rerun by Roller & Erk 2016"
_XLNET = "XLNet-large (LexSubGen, Arefyev et al. 2020), unsupervised"
_BEST_TO_2022 = "best for each metric up to 2022 (Wada et al., LexSubCon, CILex)"
_SCALE_REFERENCES: list[list[object]] = [
    ["thesis, Table 12: patterns", "0.650 / 0.633 / 0.583", "0.321 / 0.203 / 0.221", "0.475 / 0.441 / 0.435"],
    ["thesis, Table 12: paraphrases", "0.307 / 0.071 / 0.090", "0.597 / 0.437 / 0.405", "0.639 / 0.419 / 0.450"],
    ["thesis, Table 12: SO-CAL", "0.246 / 0.110 / 0.019", "0.421 / 0.342 / 0.293", "0.312 / 0.317 / 0.422"],
    ["thesis, Table 12: best back-off", "0.644 / 0.564 / 0.482", "0.639 / 0.495 / 0.480", "0.754 / 0.638 / 0.611"],
    ["de Melo & Bansal 2013, MILP", "0.696"],
    ["de Melo & Bansal 2013, between annotators", "0.780"],
]

ROWS: dict[str, list[list[object]]] = {
    "paraphrases: Paraphrases with no context": [
        ["SemEval-2007 test", "", f"{_XLNET}; reads the sentence", "50.6", "21.3", "55.0"]
    ],
    "similarity: Word similarity, Spearman over all pairs": [
        ["Paragram (Wieting et al. 2015)", "0.68"],
        ["counter-fitting (Mrkšić et al. 2016)", "0.74"],
        ["the best published (Recski et al. 2016)", "0.76"],
        ["one annotator against the rest", "0.78"],
    ],
    "senses: Sense clustering": [
        ["thesis, Figure 16: spectral, unsupervised", "0.51", "0.48", "0.36", "0.45"],
        ["thesis, Figure 16: HGFC, unsupervised", "0.50", "0.47", "0.33", "0.46"],
        ["thesis, Figure 16: one cluster", "0.47", "", "0.29"],
        ["thesis, Figure 16: one cluster for each word", "", "0.57", "", "0.69"],
    ],
    "substitution: SemEval-2007 test": [[_ADDCOS, "51.2", "12.9"], [_XLNET, "60.5", "50.6", "21.3", "55.0"]],
    "substitution: CoInCo test": [[_ADDCOS, "46.3", "10.5"], [_XLNET, "55.6", "52.6", "15.1", "45.1"]],
    "substitution: Sense promotion on CoInCo test": [
        ["thesis, Table 6: AddCos", "28.3", "21.5", "18.2"],
        ["thesis, Table 6: promoted", "31.7", "25.9", "21.7"],
        ["thesis, Table 6: oracle sense", "48.1", "33.7", "26.9"],
    ],
    "intensity: Global ordering, accuracy / tau-b / rho: real JJGraph, n-grams and SO-CAL": _SCALE_REFERENCES,
    "intensity: Indirect answers, 123 rows: real JJGraph, n-grams and SO-CAL": [
        ["thesis, Table 13: patterns", "0.407", "", "", "0.507"],
        ["thesis, Table 13: paraphrases", "0.496", "", "", "0.550"],
        ["thesis, Table 13: SO-CAL", "0.504", "", "", "0.574"],
        ["thesis, Table 13: all three", "0.642", "", "", "0.684"],
        ["de Marneffe et al. 2010", "", "", "", "0.596"],
        ["Kim & de Marneffe 2013", "", "", "", "0.706"],
    ],
    "neural: SemEval-2007 test, as written": [[_BEST_TO_2022, "65.0", "56.0", "23.3", "56.3"]],
    "neural: CoInCo test, 2,000 items": [[f"{_BEST_TO_2022}, on all items", "57.3", "16.4", "46.9"]],
    "neural: context2vec on SemEval-2007 test": [["context2vec (Melamud et al. 2016)", "56.0"]],
    "neural: Sense promotion on CoInCo test, 2,000 items": [
        ["thesis, Table 6: context2vec, on all items", "14.5", "12.1", "11.1"],
        ["thesis, Table 6: promoted", "23.2", "20.5", "18.5"],
        ["thesis, Table 6: oracle sense", "37.1", "28.2", "23.8"],
    ],
    "neural: Word similarity by sense vectors, Spearman": [
        ["thesis, Table 23: PP-BERT, best pair of senses", "0.589"],
        ["thesis, Table 23: PP-BERT, mean", "0.533"],
        ["thesis, Table 23: WT-BERT", "0.534"],
    ],
    "neural: Sense induction": [
        ["thesis, Table 25: PP-BERT, the best of four settings", "62.3"],
        ["Amrami & Goldberg 2019", "71.3", "40.4", "53.6", "64.0", "21.4", "37.0"],
        ["PolyLM large (Ansell et al. 2021), unsupervised", "67.5", "43.6", "54.3", "66.7", "23.7", "39.7"],
    ],
    "neural: Hypernymy in context": [
        ["thesis, Table 28: WHiC", "", "", "0.787"],
        ["thesis, Table 28: PSTS", "", "", "0.722"],
        ["thesis, Table 28: both", "", "", "0.783"],
    ],
}


def format_rows(name: str, column_count: int) -> list[str]:
    """Return the published rows of the table `name` as lines of Markdown, in italics."""
    rows = ([f"*{cell}*" if cell else "" for cell in row] for row in ROWS.get(name, []))
    return [f"| {' | '.join(cells + [''] * (column_count - len(cells)))} |" for cells in rows]
