"""Each declared option reaches the command line, `core.fit`, the report and the manual."""

import inspect
import re
from dataclasses import fields
from pathlib import Path

import pandas as pd
import pytest

import core
from core.cli.fit_options import add_fit_options, choices_from
from core.cli.parser import make_parser
from core.data.frames import table_from_frame
from core.export.report.method import method_facts
from core.model.design.spec import ModelSpec
from core.project.analysis import Analysis
from core.project.choices import Choices
from core.project.document import Document
from core.project.options import OPTIONS, value_types
from core.project.sources.samples import SAMPLES
from core.solvers.settings import SOLVERS, Settings

MANUAL = Path(__file__).resolve().parents[3] / "docs" / "reference" / "options.md"
FRAME = pd.DataFrame({"x": [1, 2, 3, 5, 8, 9], "y": [2, 4.5, 6, 11, 15, 20]})
OWNED = [option for option in OPTIONS.values() if option.owner]


def each(options):
    return pytest.mark.parametrize("option", options, ids=lambda option: option.name)


def parsed(*words):
    parser = make_parser("springline")
    add_fit_options(parser)
    return choices_from(parser.parse_args(words))


def other_value(option):
    """A valid value that is not the default, and the arguments that give it."""
    if option.type is value_types.BOOLEAN:
        return not option.default, [option.flag]
    if option.type is value_types.NUMBERS:
        return (0.0, -1000.0), [option.flag, "0", "-1e3"]
    if option.type is value_types.LEVEL:
        return "1", [option.flag, "1"]
    candidates = option.choices or (3, 0.5, 30, 300, 0.001)
    is_allowed = option.range.contains if option.range else bool
    default = getattr(option.owner, option.name)
    value = next(value for value in candidates if value != default and is_allowed(value))
    return value, [option.flag, str(value)]


def reported(**options):
    snapshot = Analysis().snapshot(Choices(**options).applied_to(SAMPLES[0].open()))
    facts = dict(method_facts(snapshot.result, snapshot.training_state))
    labelled = {label.lower(): text for label, text in facts.items()}
    return {
        name: labelled[option.label.lower()]
        for name, option in OPTIONS.items()
        if option.label.lower() in labelled
    }


def test_the_signature_of_fit_has_the_declared_options_and_defaults():
    parameters = dict(inspect.signature(core.fit).parameters)
    del parameters["frame"], parameters["unknown"], parameters["bootstrap"]
    assert {name: parameter.default for name, parameter in parameters.items()} == {
        name: option.default for name, option in OPTIONS.items()
    }


@each(OPTIONS.values())
def test_an_option_is_documented(option):
    assert f"\n{option.name} : " in inspect.getdoc(core.fit)
    assert re.search(rf"`{option.name}[`=]", MANUAL.read_text(encoding="utf-8"))


@each(OWNED)
def test_a_flag_and_a_keyword_set_the_same_field(option):
    assert option.name in {field.name for field in fields(option.owner)}
    value, words = other_value(option)
    given = {option.name: value}
    if option.requires:
        name, required = option.requires
        given[name] = required
        words += [OPTIONS[name].flag, required]
    for choices in (parsed(*words), Choices(**given)):
        document = choices.applied_to(SAMPLES[0].open())
        owner = {ModelSpec: document.spec, Settings: document.settings}[option.owner]
        assert getattr(owner, option.name) == value
        # An absent flag leaves a project's value as it is.
        unchanged = parsed().applied_to(document)
        assert (unchanged.spec, unchanged.settings) == (document.spec, document.settings)


@each([option for option in OPTIONS.values() if option.range])
def test_a_value_out_of_range_is_refused_by_name(option):
    value = next(value for value in (-1, 10**9) if not option.range.contains(value))
    with pytest.raises(core.SpringlineError, match=option.label):
        core.fit(FRAME, **{option.name: value})
    with pytest.raises(core.SpringlineError, match=option.label):
        parsed(option.flag, str(value))


@each([option for option in OPTIONS.values() if option.choices])
def test_an_unknown_key_is_refused_with_the_known_ones(option):
    with pytest.raises(core.SpringlineError) as caught:
        core.fit(FRAME, **{option.name: "other"})
    assert all(key in str(caught.value) for key in option.choices)


def test_a_misspelt_keyword_gets_a_suggestion():
    with pytest.raises(core.SpringlineError, match=r"“epoch”\. Did you mean “epochs”"):
        core.fit(FRAME, epoch=None)


def test_a_project_with_huber_loss_takes_a_delta_alone():
    document = Choices(loss="huber").applied_to(SAMPLES[0].open())
    assert Choices(huber_delta=2).applied_to(document).spec.huber_delta == 2


ANSWERS = ["no", "yes", "no", "no", "yes", "yes"]


@pytest.mark.parametrize(
    ("target", "options", "positive"),
    [
        (ANSWERS, {}, "yes"),
        (ANSWERS, {"positive": "NO"}, "no"),
        (["a", "b", "c", "b", "a", "c"], {"positive": "b"}, "b"),
        ([1, 2, 1, 1, 2, 2], {"positive": 1}, "1"),
        ([1.0, 2, 1, 1, 2, 2], {"positive": 2.0}, "2"),
        ([answer == "yes" for answer in ANSWERS], {"positive": False}, "0"),
        ([0, 1, 0, 0, 1, 1], {"loss": "logistic"}, "1"),
        ([0, 1, 0, 0, 1, 1], {}, None),
    ],
)
def test_a_text_target_or_a_positive_level_selects_logistic_loss(target, options, positive):
    found = core.fit(FRAME.assign(y=target), "y", **options).to_dict()
    loss = "squared" if positive is None else "logistic"
    assert (found["loss"], found.get("positive")) == (loss, positive)


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        (ANSWERS, {"loss": "squared"}, "holds text"),
        (ANSWERS, {"positive": "yes", "loss": "huber"}, "only with the loss “logistic”"),
        (ANSWERS, {"positive": "maybe"}, "“maybe”"),
        (ANSWERS, {"positive": ["yes"]}, "one value of the target"),
        (["a", "b", "c", "b", "a", "c"], {}, "positive"),
    ],
)
def test_a_loss_and_a_level_that_do_not_suit_are_refused(target, options, message):
    with pytest.raises(core.SpringlineError, match=message):
        core.fit(FRAME.assign(y=target), "y", **options)


def test_a_logistic_project_given_a_numeric_target_returns_to_squared_loss():
    document = Document(table_from_frame(FRAME.assign(won=ANSWERS, z=FRAME.x**2)))
    document = Choices("won", ["x"], positive="no").applied_to(document)
    assert Choices(ridge=1).applied_to(document).spec.positive == "no"
    spec = Choices("y").applied_to(document).spec
    assert (spec.loss, spec.positive) == ("squared", None)


def test_the_report_lists_the_options_that_apply():
    exact = reported()
    assert exact["solver"] == SOLVERS["qr"].label
    assert not {"huber_delta", "learning_rate", "seed"} & set(exact)
    descent = reported(solver="minibatch", seed=7, learning_rate=0.125, ridge=0.5, batch_size=2)
    assert set(SOLVERS["minibatch"].settings) <= set(descent)
    assert [descent[name] for name in ("seed", "learning_rate", "ridge")] == ["7", "0.125", "0.5"]


def test_the_report_gives_a_delta_that_was_chosen_from_the_data():
    facts = reported(loss="huber")
    assert facts["loss"] == "Huber" and float(facts["huber_delta"]) > 0
