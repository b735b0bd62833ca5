import numpy as np
import pandas as pd
import pytest

from campaign import Campaign, InputError


def rows(**columns):
    return pd.DataFrame(columns)


@pytest.fixture
def campaign(make_campaign):
    return make_campaign()


def test_a_blank_cell_is_still_pending_and_a_repeat_changes_nothing(campaign):
    sheet = campaign.ask(3).assign(y=[1.5, np.nan, 0])
    assert campaign.tell(sheet).stored == 2
    before = campaign.workspace.store.snapshot().revision
    receipt = campaign.tell(sheet)
    assert (receipt.stored, receipt.unchanged, receipt.blank, receipt.pending) == (0, 2, 1, 1)
    assert campaign.workspace.store.snapshot().revision == before
    assert campaign.results().status.tolist() == ["done", "running", "done"]
    assert campaign.pending().trial.tolist() == [2]


def test_another_value_needs_a_choice(campaign):
    campaign.tell(rows(id=["m01"], y=[1.0]))
    with pytest.raises(InputError, match=r"row 1: .*already has y = 1.*\n.*--correct"):
        campaign.tell(rows(id=["m01"], y=[2.0]))
    campaign.tell(rows(id=["m01"], y=[2.0]), correct=True)
    for _ in range(2):
        campaign.tell(rows(id=["m01", "m01"], y=[5.0, 5.0]), replicate=True)
    [result] = campaign.results().to_dict("records")
    assert (result["y"], result["y_sd"], result["replicates"]) == (4, pytest.approx(1), 3)
    kinds = [row["kind"] for row in campaign.trial(1)["results"]]
    assert kinds == ["measurement", "correction", "measurement", "measurement"]


def test_a_replicate_that_equals_the_mean_is_kept(campaign):
    campaign.tell(rows(id=["m01"] * 3, y=[1, 3, 2]), replicate=True)
    assert campaign.results().replicates.tolist() == [3]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"id": "m99"}, "m99"),
        ({"id": "m01", "y": 7}, "repeats the results, row 1"),
        ({"y": "twelve"}, "'twelve'"),
        ({"y_sd": -1}, "negative"),
        ({"trial": 9}, "no trial 9"),
        ({"status": "faild"}, "Did you mean 'fail"),
        ({"simulator": "dft"}, "no simulator"),
        ({"y": None, "status": "done"}, "has no outcome"),
    ],
)
@pytest.mark.parametrize("correct", [False, True])
def test_a_file_is_taken_whole_or_not_at_all(campaign, bad, message, correct):
    table = pd.DataFrame([{"id": "m01", "y": 1}, {"id": "m02", "y": 2, **bad}])
    with pytest.raises(InputError, match="row 2") as caught:
        campaign.tell(table, correct=correct)
    assert message in str(caught.value)
    assert campaign.results().empty


def test_a_misspelt_outcome_is_not_taken_for_blanks(make_campaign):
    with pytest.raises(InputError, match="Did you mean 'yeild'"):
        make_campaign(goal={"maximize": "yield"}).tell(rows(id=["m01"], yeild=[1]))


def test_a_row_that_names_another_candidate_is_refused(campaign):
    sheet = campaign.ask(2)
    with pytest.raises(InputError, match="trial 1 is"):
        campaign.tell(sheet.assign(id=sheet.id[::-1].to_numpy(), y=1))


def test_a_dry_run_stores_nothing(campaign):
    assert campaign.tell(rows(id=["m01"], y=[1], note=["x"]), dry_run=True).ignored_columns == [
        "note"
    ]
    assert not (campaign.workspace.folder / "campaign.db").exists()


def test_two_instruments_merge_and_errors_propagate(make_campaign):
    campaign = make_campaign(
        goal={"maximize": "gain"}, outcomes={"gain": {"formula": "full - empty"}}
    )
    sheet = campaign.ask(1)
    campaign.tell(rows(trial=[1], full=[10], full_sd=[0.3]))
    assert campaign.results().status.tolist() == ["running"]
    campaign.tell(rows(id=sheet.id, empty=[4], empty_sd=[0.4]))
    [result] = campaign.results().to_dict("records")
    assert (result["status"], result["gain"], result["gain_sd"]) == ("done", 6, pytest.approx(0.5))


def test_ids_survive_a_spreadsheet(tmp_path):
    pool = rows(id=["007", "1E5", "NA", "=1+1"], a=[1, 2, 3, 4])
    campaign = Campaign.create(
        tmp_path, space={"table": pool, "descriptors": "a"}, goal={"maximize": "y"}
    )
    trial = dict(campaign.ask(4)[["id", "trial"]].to_numpy())
    sheet = f"Plate 3\n\n Trial ;ID;Y\n{trial['007']};7;1,5\n;1,00E+05;2,5\n;NA;<0,01\n;'=1+1;4\n"
    (tmp_path / "sheet.csv").write_text(sheet, "utf-8-sig")
    campaign.tell(tmp_path / "sheet.csv")
    told = campaign.results().set_index("id").y.to_dict()
    assert told == {"007": 1.5, "1E5": 2.5, "NA": "<0.01", "=1+1": 4}


def test_an_export_told_back_changes_nothing(make_campaign):
    campaign = make_campaign(outcomes={"twice": {"formula": "2 * y"}})
    campaign.ask(6)
    told = rows(trial=[1, 1, 2, 3, 4], y=[1, 2, "<0.5", None, 9], cost=[1, 1, 2, 3, 4])
    campaign.tell(told.assign(status=["", "", "", "failed", ""]), replicate=True)
    campaign.retract(4)
    campaign.cancel(5)
    before = campaign.workspace.store.snapshot().revision
    campaign.tell(campaign.results())
    assert campaign.workspace.store.snapshot().revision == before


def test_a_retraction_leaves_a_trail_that_an_old_sheet_does_not_undo(campaign):
    sheet = campaign.ask(2).assign(y=[99, 1])
    campaign.tell(sheet)
    campaign.retract(1, "wrong vial")
    campaign.tell(sheet)
    assert campaign.status()["best"]["trial"] == 2
    assert campaign.trial(1)["results"][-1]["reason"] == "wrong vial"
    campaign.tell(rows(trial=[1], y=[3]))
    assert campaign.status()["best"]["outcomes"]["y"]["measured"] == 3


def test_failing_and_mending_a_failure_both_need_correct(campaign):
    campaign.tell(rows(id=["m01", "m02"], y=[1, None], status=["", "Failed"]))
    swapped = rows(id=["m01", "m02"], y=[None, 2], status=["failed", ""])
    for row in range(2):
        with pytest.raises(InputError, match="--correct"):
            campaign.tell(swapped[row : row + 1])
    campaign.tell(swapped, correct=True)
    assert campaign.results().status.tolist() == ["failed", "done"]


def test_a_late_result_of_a_cancelled_trial_is_kept(campaign):
    campaign.ask(1)
    campaign.cancel(1)
    campaign.tell(rows(trial=[1], y=[2]))
    assert campaign.results().status.tolist() == ["done"]


def test_each_fidelity_has_its_own_trial_and_only_the_last_sets_records(make_campaign):
    campaign = make_campaign(simulator=[{"name": "rough", "cost": 1}, {"name": "fine", "cost": 9}])
    campaign.tell(rows(id=["m01", "m01", "m02"], simulator=["rough", "", "Rough"], y=[50, 1, 99]))
    assert campaign.results().simulator.tolist() == ["rough", "fine", "rough"]
    status = campaign.status()
    assert (status["best"]["outcomes"]["y"]["measured"], status["budget"]["cost"]["spent"]) == (
        1,
        11,
    )


def test_a_growing_sheet_revives_no_withdrawn_result_in_another_trial(campaign):
    sheet = rows(id=["m01", "m02"], y=[99, None], status=["", "failed"])
    campaign.tell(sheet)
    campaign.retract(1)
    assert campaign.tell(sheet).unchanged == 2
    campaign.retry(2)
    campaign.ask(60)
    for row in range(2):
        with pytest.raises(InputError, match=f"withdrawn from trial {row + 1}"):
            campaign.tell(sheet[row : row + 1])
    assert campaign.tell(sheet, correct=True).stored == 2


def test_a_cost_can_be_corrected(campaign):
    campaign.tell(rows(id=["m01"], y=[1], cost=[1000]))
    with pytest.raises(InputError, match="cost 1000, not 10"):
        campaign.tell(rows(id=["m01"], y=[1], cost=[10]))
    campaign.tell(rows(id=["m01"], y=[1], cost=[10]), correct=True)
    assert campaign.status()["budget"]["cost"]["spent"] == 10


def test_what_was_made_is_kept_beside_what_was_asked_and_can_be_mended(make_campaign):
    campaign = make_campaign(space={"parameters": {"T": {"range": [80, 160]}}}, outcomes={"z": {}})
    sheet = campaign.ask(1).assign(y=1)
    assert campaign.tell(sheet.assign(T=1100)).deviating == 1
    campaign.tell(sheet.assign(z=2))
    assert campaign.results()[["T", "T_asked"]].to_numpy().tolist() == [[1100, sheet["T"][0]]]
    campaign.tell(sheet, correct=True)
    assert campaign.results()["T"].tolist() == sheet["T"].tolist()


def test_rows_without_ids_keep_their_trials_when_the_table_is_edited(campaign, pool):
    path = campaign.workspace.folder / "pool.csv"
    pool[["a", "b"]].to_csv(path, index=False)
    campaign.tell(pool[["a", "b", "y"]][:3])
    pool[["a", "b", "y"]].to_csv(path, index=False)
    assert campaign.tell(pool[["a", "b", "y"]][:4]).stored == 1
    assert campaign.results()[["a", "b", "y"]].equals(pool[["a", "b", "y"]][:4])
    assert campaign.status()["best"]["fields"] == dict(pool.loc[pool.y[:4].idxmax(), ["a", "b"]])
