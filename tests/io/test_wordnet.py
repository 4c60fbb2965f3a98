import pytest

from lexsem import InputError
from lexsem.io.wordnet import WordNet


def test_a_data_file_that_ends_in_its_licence_is_reported_as_truncated(write):
    path = write("data.noun", "  1 This software and database\n")
    with pytest.raises(InputError, match="truncated"):
        WordNet(path.parent).get_synsets("n")
