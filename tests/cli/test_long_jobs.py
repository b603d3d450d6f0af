import csv
import json
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest
import torch
from safetensors.torch import load_file, save_file

from lemon import LemonError, Monitor, Monitored
from lemon.files import scoring
from lemon.files.journal import Journal
from tests.cli.pages import Page
from tests.pipeline.project import write_jsonl

ROWS = [{"id": i, "prompt": f"Who lives at {i}?", "response": f"Anna {i}"} for i in range(6)]
BROKEN = [ROWS[0], ROWS[1] | {"response": "7" * 1100}, ROWS[2] | {"response": None}, ROWS[3]]
SCORE = ["score", "a.jsonl", "--out", "out.jsonl", "--html", "page.html"]
JOURNAL = Path("out.jsonl.unfinished")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(scoring, "CHUNK_ROWS", 2)
    write_jsonl(Path("a.jsonl"), ROWS)


@pytest.fixture
def replayed(monkeypatch):
    """The responses that reach the monitor. One that is in `replayed.faults` raises its error."""

    class Responses(list):
        pass

    def score(self, prompts, responses):
        for response in set(responses) & set(seen.faults):
            raise seen.faults[response]
        seen.extend(responses)
        return real(self, prompts, responses)

    seen, real = Responses(), Monitored.score
    seen.faults = {}
    monkeypatch.setattr(Monitored, "score", score)
    return seen


def interrupt(lemon, replayed):
    replayed.faults["Anna 4"] = KeyboardInterrupt()
    assert lemon(*SCORE)[1] == 130
    replayed.faults.clear()
    replayed.clear()


def test_a_row_that_cannot_be_scored_gets_an_error_and_the_rest_go_on(lemon):
    alone = list(map(json.loads, lemon("score", "a.jsonl")[0].splitlines()))
    write_jsonl(Path("a.jsonl"), BROKEN)
    output, status = lemon("score", "a.jsonl", "--html", "page.html")
    first, long, missing, last = map(json.loads, output.splitlines())
    assert status == 4
    assert "Scored 2 of 4 rows" in lemon.stderr
    assert "2 could not be scored, first line 2" in lemon.stderr
    assert [first["score"], last["score"]] == pytest.approx(
        [alone[0]["score"], alone[3]["score"]], abs=1e-5
    )
    assert long == {"place": "line 2", "id": 1, "error": long["error"]}
    assert "context is 1024" in long["error"]
    assert missing["error"].startswith("The response is missing")
    assert "2 of 4 rows could not be scored" in Page(Path("page.html")).text


@pytest.mark.parametrize(
    ("fault", "cause"),
    [(LemonError("Overflow."), "Overflow."), (torch.OutOfMemoryError(), "out of memory")],
)
def test_an_error_that_names_no_row_costs_only_its_own(lemon, replayed, fault, cause):
    replayed.faults["Anna 3"] = fault
    errors = [json.loads(line)["error"] for line in lemon("score", "a.jsonl")[0].splitlines()]
    assert cause in errors.pop(3)
    assert errors == [None] * 5


def test_fail_fast_keeps_the_rows_before(lemon):
    write_jsonl(Path("a.jsonl"), BROKEN)
    output, error = lemon("score", "a.jsonl", "--fail-fast")
    assert json.loads(output)["id"] == 0
    assert "a.jsonl, line 2" in error
    assert "Unfinished" in lemon.stderr


def test_each_format_holds_the_lines_that_are_printed(lemon):
    write_jsonl(Path("a.jsonl"), BROKEN)
    output, _ = lemon("score", "a.jsonl")
    for name in ("out.jsonl", "out.csv", "out.parquet"):
        assert lemon("score", "a.jsonl", "--out", name) == ("", 4)
    lines = list(map(json.loads, output.splitlines()))
    assert Path("out.jsonl").read_text() == output
    assert pq.read_table("out.parquet").to_pylist() == [dict.fromkeys(lines[0]) | x for x in lines]
    with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
        scores = [row["score"] for row in csv.DictReader(file)]
    assert scores == [str(line.get("score", "")) for line in lines]


@pytest.mark.parametrize(("cut", "done"), [(0, 4), (1, 3), (40, 3)])
def test_an_interrupted_run_replaces_nothing_and_resumes(lemon, replayed, cut, done):
    lemon(*SCORE)
    finished = {path: path.read_text() for path in Path().iterdir()}
    interrupt(lemon, replayed)
    assert {path: path.read_text() for path in finished} == finished
    assert "stopped after 4 of 6 rows" in Page(Path("page.unfinished.html")).text

    JOURNAL.write_bytes(JOURNAL.read_bytes()[: -cut or None])  # As a kill leaves a line.
    assert lemon(*SCORE) == ("", 0)
    assert replayed == [row["response"] for row in ROWS[done:]]
    assert set(Path().iterdir()) == set(finished)
    whole, resumed = (
        [(line["id"], line["score"]) for line in map(json.loads, text.splitlines())]
        for text in (finished[Path("out.jsonl")], Path("out.jsonl").read_text())
    )
    assert resumed == [(number, pytest.approx(score, abs=1e-5)) for number, score in whole]
    assert sorted(Page(Path("page.html")).rows, key=lambda row: row["id"]) == ROWS


def test_results_of_another_job_are_never_mixed_in(lemon, llm, replayed):
    def refusal(*arguments):
        return lemon(*SCORE, *arguments, llm=own)[1]

    own = Path(shutil.copytree(llm, "llm"))
    replayed.faults["Anna 4"] = KeyboardInterrupt()
    assert refusal() == 130
    kept = JOURNAL.read_bytes()
    Monitor.load().with_threshold([0.1] * 9, 0.1).save("mine")
    assert "its monitor." in refusal("--monitor", "mine")
    assert "its options." in refusal("--columns", "context=id")
    assert "its options." in refusal("--template-option", "enable_thinking=false")
    assert "its precision" in refusal("--dtype", "bfloat16")

    weights = load_file(own / "model.safetensors")
    weights["model.norm.weight"][-1] += 0.01
    save_file(weights, own / "edited.safetensors", {"format": "pt"})
    (own / "edited.safetensors").replace(own / "model.safetensors")
    assert "its LLM." in refusal()
    write_jsonl(Path("a.jsonl"), ROWS[::-1])
    assert "its input." in refusal()
    assert JOURNAL.read_bytes() == kept


def test_two_runs_cannot_write_one_file(lemon):
    with Journal(Path("out.jsonl")).locked():
        assert "Another run is writing" in lemon(*SCORE)[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("score a.jsonl --out ./a.jsonl", "is the input"),
        ("score a.jsonl --out link.jsonl", "is the input"),
        ("score . --out b.parquet", "inside the input folder"),
        ("score a.jsonl --out b.txt", ".jsonl or .csv or .parquet"),
        ("score a.jsonl --out missing/b.csv", "a folder that exists"),
        ("score a.jsonl --html folder.html", "name a .html"),
        ("calibrate a.jsonl --all-faithful --out a.jsonl/monitor", "cannot write"),
        ("score a.jsonl --columns reply=id", "'reply' is not a role"),
        ("score a.jsonl --columns response=reply", "no 'reply'"),
        ("score a.jsonl --encoding klingon", "not an encoding"),
        ("score late.jsonl", "line 7: Both 'response' and 'answer'"),
        ("score prompts.jsonl", "line 1: There is no response"),
    ],
)
def test_what_is_refused_before_the_llm_loads(lemon, tmp_path, arguments, cause):
    Path("link.jsonl").symlink_to("a.jsonl")
    Path("folder.html").mkdir()
    write_jsonl(Path("late.jsonl"), [*ROWS, ROWS[0] | {"answer": "Ben"}])
    write_jsonl(Path("prompts.jsonl"), [{"prompt": "Who?"}] * 2)
    assert cause in lemon(*arguments.split(), llm=tmp_path / "no-llm")[1]
