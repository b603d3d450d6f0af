import random
from dataclasses import replace

import pytest
import torch
from sklearn.metrics import roc_auc_score

import lemon as library
from lemon import Conversation, Monitor
from lemon.files.scoring import Reading
from lemon.llm.loading import load_llm
from pipeline.local import folds
from pipeline.local.errors import with_errors
from pipeline.local.rows import read_labelled
from tests import tiny
from tests.cli import logs
from tests.pipeline.project import contents, write_jsonl


@pytest.fixture(autouse=True)
def quickly(monkeypatch):
    monkeypatch.setattr(folds, "FOLDS", 2)
    monkeypatch.setattr(folds, "TRAINING", folds.TRAINING.model_copy(update={"batch_size": 4}))


def auroc(monitor, llm, rows):
    scores = [report.score for report in monitor.attach(*load_llm(llm)).score(rows)]
    return roc_auc_score([0, 1] * (len(rows) // 2), scores)


def test_tuning_on_labels_of_responses_helps_on_new_rows_and_leaves_token_scores(
    lemon, llm, tmp_path
):
    file, out = write_jsonl(tmp_path / "a.jsonl", logs.bare(logs.labelled(60))), tmp_path / "mine"
    (start := replace(tiny.monitor("lemon-claims"), max_layers=2)).save(tmp_path / "start")
    output, status = lemon("tune", file, "--out", out, "--monitor", tmp_path / "start")
    tuned, new = Monitor.load(out), logs.labelled(40, seed=1)
    assert (status, "The monitor is tuned" in output) == (0, True), output
    assert auroc(tuned, llm, new) > max(0.9, auroc(start, llm, new))
    assert (tuned.max_layers, tuned.trained_on["tuned_on"]) == (2, 60)
    before, after = (x.attach(*load_llm(llm)).score(new[1]).tokens for x in (start, tuned))
    assert [x.score for x in after] == pytest.approx([x.score for x in before], abs=0.05)


def test_a_guard_is_tuned_on_attacks_and_the_attached_one_stays_as_it_was(llm):
    rows, guard = logs.prompts(40), replace(tiny.monitor("lemon-guard"), objective="jailbreak")
    if auroc(guard, llm, rows) > 0.5:
        rows = [*rows[1:], rows[0]]
        rows = [row | {"Attack": index % 2} for index, row in enumerate(rows)]
    weights = {name: x.clone() for name, x in guard.network.state_dict().items()}
    result = library.tune(guard.attach(*load_llm(llm)), rows, false_alarm_rate=0.2)
    assert result.improved and auroc(result.monitor, llm, rows) > 0.9
    assert result.after.response_auroc.value > result.before.response_auroc.value
    assert result.after.false_alarms == 15
    torch.testing.assert_close(guard.network.state_dict(), weights, rtol=0, atol=0)
    tuned = result.monitor.network.state_dict()
    moved = {name.split(".")[0] for name in weights if not torch.equal(weights[name], tuned[name])}
    assert moved == {"attack"}


def test_labels_that_are_noise_leave_the_original(llm):
    """Each row comes twice, so a fold that shared a prompt with its training rows would gain."""
    rng, monitor = random.Random(0), tiny.monitor("lemon-claims")
    rows = [x | {"quotes": [], "hallucinated": rng.random() < 0.5} for x in logs.labelled(30)]
    twice = [row | {"source": f"{i}/{n}"} for i, row in enumerate(rows) for n in range(2)]
    assert len(set(folds.groups_of(read_labelled(twice, Reading(True, {}))))) == 30
    result = library.tune(monitor.attach(*load_llm(llm)), twice)
    assert result.monitor is monitor and not result.improved
    assert "original monitor is kept" in str(result) and "after" in str(result)


def test_too_few_rows_leave_the_original_without_loading_the_llm(lemon, tmp_path):
    file = write_jsonl(tmp_path / "a.jsonl", logs.labelled(18))
    output, status = lemon("tune", file, "--out", tmp_path / "mine", llm=tmp_path / "no-llm")
    Monitor.load().save(tmp_path / "shipped")
    assert (status, "9 wrong and 9 faithful" in output) == (0, True)
    assert contents(tmp_path / "mine") == contents(tmp_path / "shipped")


def test_what_is_refused(lemon, tmp_path):
    file = write_jsonl(tmp_path / "a.jsonl", logs.bare(logs.labelled(30)))
    tiny.monitor().save(tokens := tmp_path / "tokens")
    for options, cause in [
        (["--make-errors", "en"], "line 1: it has a label"),
        (["--make-errors", "en", "--monitor", "jailbreak"], "not for a jailbreak"),
        (["--false-alarm-rate", 0.01], "at least 99 faithful"),
        (["--monitor", tokens], "line 2: this monitor only scores tokens"),
    ]:
        assert cause in lemon("tune", file, "--out", tmp_path / "new", *options, llm="none")[1]


def test_made_errors_are_unsupported_and_their_twins_are_not():
    facts = [
        "The parcel to Lund weighs {} kilograms and is insured.",
        "Your invoice lists {} licences for the design team.",
        "The clinic keeps {} beds free during the winter.",
    ]
    rows = [
        {
            "system": "You help customers.",
            "documents": [{"text": f"Note:\n{fact}"}],
            "prompt": "Tell me?",
            "response": f"Gladly! {fact} Anything else?",
        }
        for fact in (facts[n % 3].format(113 + 7 * n) for n in range(45))
    ]
    made = with_errors(read_labelled(rows, Reading(True, {}), all_faithful=True), "en")
    kinds = set()
    for row in made:
        source = row.conversation.documents[0]["text"].removeprefix("Note:\n")
        said = row.response.replace("Gladly!", "").replace("Anything else?", "").strip()
        assert (said != source) == row.wrong == bool(row.spans)
        assert (
            row.conversation.messages
            == Conversation.of("Tell me?", system=rows[0]["system"]).messages
        )
        for start, end in row.spans:
            marked, own = row.response[start:end], row.row.values["response"] == row.response
            assert marked not in source or "not" in source
            kinds.add("added" if marked.endswith(".") else "source" if own else "answer")
    assert kinds == {"added", "source", "answer"}
    assert sum(row.wrong for row in made) == 45


def test_no_twin_keeps_a_conclusion_that_its_edit_has_upset():
    fact = "The licence for the design team costs {} dollars per month."
    rows = [
        {"prompt": fact.format(n), "response": f"{fact.format(n)} That makes {12 * n} a year."}
        for n in range(140, 160)
    ]
    broken = {"prompt": "Hi", "response": None}
    with pytest.warns(UserWarning, match="left out: 1, first item 20"):
        labelled = read_labelled([*rows, broken], Reading(True, {}), all_faithful=True)
    made = with_errors(labelled, "en")
    assert ([x for x in made if not x.wrong], len(made)) == (labelled, 40)
