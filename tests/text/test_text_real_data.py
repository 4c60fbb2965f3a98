"""The bundled tagger keeps its accuracy. This test needs $LEXSEM_DATA."""

from lexsem.evaluation import tagging
from lexsem.text.tagger import load_english_tagger


def test_tagging_accuracy_on_the_english_web_treebank(data):
    sentences = tagging.read_treebank(data / "tagged/ewt-test.tsv.xz")
    accuracies = tagging.compute_tag_accuracy(sentences, tagging.predict_tags(load_english_tagger(), sentences))
    assert accuracies["coarse"] > 97
    assert accuracies["Universal"] > 95
