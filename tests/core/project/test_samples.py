from dataclasses import fields, replace
from importlib import resources

import numpy as np
import pytest

from core.data.reading import ReadOptions, read_text
from core.data.table import Kind
from core.errors import SpringlineError
from core.model.design.spec import Input, ModelSpec
from core.project.analysis import fit_document
from core.project.document import Document
from core.project.sources.generator import Recipe, generate
from core.project.sources.opening import carried_over
from core.project.sources.samples import SAMPLES


def values(recipe, name):
    return generate(recipe).table[name].values


def test_without_noise_the_fit_is_the_stated_trend():
    document = generate(Recipe(inputs=2, noise=0))
    stated = document.notes.partition("y = ")[2].partition(". ")[0]
    numbers = stated.replace("+ ", "").replace("− ", "-").replace("·x1", "").replace("·x2", "")
    assert fit_document(document).coefficients == pytest.approx([*map(float, numbers.split())])


def test_each_ingredient_means_what_it_says():
    plain = Recipe(rows=50_000, noise=0)
    trend = values(plain, "y")
    for change in ({"noise": 0.5}, {"curvature": 0.5}):
        added = values(replace(plain, **change), "y") - trend
        assert added.std() / trend.std() == pytest.approx(0.5, rel=0.03)
    few = replace(plain, rows=100)
    assert np.count_nonzero(values(replace(few, outliers=0.07), "y") - values(few, "y")) == 7
    alike = replace(plain, inputs=2, correlation=0.8)
    correlation = np.corrcoef(values(alike, "x1"), values(alike, "x2"))[0, 1]
    assert correlation == pytest.approx(0.8, abs=0.01)
    assert list(values(few, "y")) != list(values(replace(few, seed=1), "y"))


@pytest.mark.parametrize("recipe", [Recipe(rows=0), Recipe(correlation=2), Recipe(10**7, 50)])
def test_an_impossible_recipe_is_refused(recipe):
    with pytest.raises(SpringlineError):
        generate(recipe)


def read(options):
    table = read_text("a,b,c\n1,0,5\n3,1,2\n5,2,7\n6,4,4\n", options).table
    return Document(table).with_default_roles()


def test_a_second_reading_gives_new_numbers_a_default_role():
    old = read(ReadOptions().with_column("b", kind=Kind.TEXT))
    old = replace(old, spec=replace(old.spec.with_degree(2), ridge=1.0), guess=(0.0, 1.0, 2.0))
    new = carried_over(old, read(ReadOptions()))
    assert new.spec == ModelSpec("c", (Input("a", 2), Input("b")), ridge=1.0)
    assert new.guess is None


@pytest.mark.parametrize(
    "options", [ReadOptions(header=False), ReadOptions().with_column("a", kind=Kind.TEXT)]
)
def test_roles_that_no_longer_apply_give_way_to_the_defaults(options):
    old = replace(read(ReadOptions()), spec=ModelSpec("a", (Input("b"),)))
    assert carried_over(old, read(options)).spec == read(options).spec


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.file)
def test_a_sample_is_what_the_reader_makes_of_its_file(sample):
    text = (resources.files("resources") / "samples" / sample.file).read_text(encoding="utf-8")
    expected, table = read_text(text).table, sample.open().table
    assert expected.marks is None and expected.reasons is None
    for ours, theirs in zip(table.columns, expected.columns, strict=True):
        assert ours.cells().tolist() == theirs.cells().tolist()
        for name in {field.name for field in fields(ours)} - {"written"}:
            np.testing.assert_array_equal(getattr(ours, name), getattr(theirs, name), name)
