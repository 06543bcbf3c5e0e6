import pytest

from engine.data import vocabulary

CONCEPTS = {name: value for name, value in vars(vocabulary).items() if isinstance(value, vocabulary.Concept)}


@pytest.mark.parametrize("name", CONCEPTS)
def test_a_concept_fits_its_examples_and_none_of_its_counterexamples(name):
    concept = CONCEPTS[name]
    assert [example for example in concept.examples if not concept.fits(example)] == []
    assert [example for example in concept.counterexamples if concept.fits(example)] == []
