"""The plots, and the paraphrase graph that `plots.senses` draws."""

import io

import matplotlib
import pytest

import lexsem
from lexsem import plots

matplotlib.use("agg")


def get_rule_scores(lex, noun, paraphrase_text):
    return [paraphrase.score for paraphrase in lex.paraphrases(noun, "n", None) if paraphrase.text == paraphrase_text]


def test_graph_nodes_are_the_sense_words_and_links_have_their_best_rule_score(starter):
    graph = starter.graph("bugs", "n")
    sense_words = [word for sense in starter.senses("bug", "n") for word in sense.words]
    assert [node.text for node in graph.nodes] == sense_words
    assert graph.links
    for link in graph.links:
        left_word = graph.nodes[link.one].text
        right_word = graph.nodes[link.other].text
        scores = get_rule_scores(starter, left_word, right_word) + get_rule_scores(starter, right_word, left_word)
        assert link.score == max(scores)


def test_an_unknown_word_has_no_graph(starter):
    assert starter.graph("zzzqx") is None


@pytest.mark.parametrize(
    ("draw_plot", "word", "expected_label"),
    [
        (plots.senses, "bug", "insect"),
        (plots.hierarchy, "bug", "insect"),
        (plots.jjgraph, "great", "good"),
        (plots.scale, "warm", "hot"),
    ],
)
def test_each_plot_draws_its_words(starter, draw_plot, word, expected_label):
    axes = draw_plot(starter, word)
    axes.figure.savefig(io.BytesIO())
    assert expected_label in [label.get_text() for label in axes.texts]
    with pytest.raises(lexsem.UsageError, match="nothing to plot"):
        draw_plot(starter, "zzzqx")
