import pytest

from campaign import InputError
from campaign.spec.loading import load_spec

SPACE = '[space]\ntable = "pool.csv"\ndescriptors = ["a"]\n'
BASE = SPACE + '[goal]\nmaximize = "y"\n'
HENRY = '[simulator]\nkind = "henry"\ngases = ["Xe", "Kr"]\n'


def load(folder, text):
    (folder / "campaign.toml").write_text(text, "utf-8")
    return load_spec(folder)


def test_only_the_space_and_the_goal_are_required(tmp_path):
    spec = load(tmp_path, "\ufeff" + BASE)
    assert (spec.aim.find, spec.truth.kind, spec.budget.has_limit) == ("best", "lab", False)


def test_several_objectives_default_to_pareto_and_limits_are_modelled(tmp_path):
    spec = load(tmp_path, BASE + 'match = {gap = 1.8}\nrequire = ["stable == yes"]')
    assert (spec.aim.find, spec.aim.names) == ("pareto", ["y", "gap", "stable"])
    assert spec.aim.require[0].value == 1


def test_a_simulator_lends_its_outcomes_their_scale(tmp_path):
    text = SPACE + '[goal]\nmaximize = "selectivity"\n' + HENRY + "temperature_K = 298\n"
    assert load(tmp_path, text).aim.outcomes[0].log
    assert not load(tmp_path, text + "[outcomes.selectivity]\nlog = false").aim.outcomes[0].log


@pytest.mark.parametrize(("written", "seconds"), [("90", 90), ('"2h"', 7200), ('"1:30:05"', 5405)])
def test_timeouts(tmp_path, written, seconds):
    assert load(tmp_path, f"{BASE}[simulator]\ntimeout = {written}").truth.timeout == seconds


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BASE + "[budgets]", "unknown key 'budgets'. Did you mean 'budget'"),
        (BASE + "[budget]\nevaluation = 5", r"\[budget\]: unknown key .* 'evaluations'"),
        (BASE + "[budget]\nevaluations = -5", r"\[budget\] evaluations: it should be greater"),
        (BASE + '[budget]\nstop_when = "unfond < 1"', "Did you mean 'unfound'"),
        (BASE + '[budget]\nstop_when = "soon"', "not a comparison"),
        (BASE + 'find = "tpo"', r"\[goal\] find: it should be 'best', 'top'"),
        (BASE + 'find = "top"', "count = 50"),
        (BASE + 'minimize = "y"', "named twice"),
        (BASE + HENRY, r"\[simulator\]: temperature_K is missing"),
        (BASE + HENRY + "temperature_k = 298", "Did you mean 'temperature_K'"),
        (BASE + HENRY + "temperature_K = 298", "gives no outcome 'y'"),
        (BASE + '[simulator]\nkind = "comand"', "Did you mean 'command'"),
        (BASE + '[simulator]\ncommand = ["x"]', "kind is missing"),
        (BASE + "[simulator]\nmemory = 4", "with a unit"),
        (BASE + "[[simulator]]\n[[simulator]]", "same name"),
        (BASE + "[[simulator]]\n[[simulator]]\ncpus = 0", r"\[simulator\] entry 2 cpus"),
        (BASE + '[outcomes.y]\nformula = "y / 2"', "circle"),
        (BASE + "[outcomes.y]\nvalid = [2, 1]", r"\[outcomes\] y valid: write \[low, high\]"),
        (BASE + "[outcomes.cost]", "column of every trial"),
        (BASE + '[model]\nacquisiton = "ei"', "Did you mean 'acquisition'"),
        (SPACE, r"\[goal\] is missing"),
        (SPACE + "[goal]", "say what to look for"),
        (SPACE + "[goal]\nmaximize = y", "not valid TOML.*line 5"),
    ],
)
def test_a_mistake_is_named_with_its_place_and_remedy(tmp_path, text, message):
    with pytest.raises(InputError, match=message) as caught:
        load(tmp_path, text)
    assert "campaign.toml" in str(caught.value)
    assert len(str(caught.value).splitlines()) <= 2
