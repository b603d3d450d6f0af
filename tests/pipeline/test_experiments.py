"""`make repro`, and experiments beside it, on tiny LLMs."""

import shutil

import pytest
import yaml

from docs.results.render import ROOT, pages
from tests.pipeline import ties
from tests.pipeline.project import append, configure, contents, make, run, stages_run

pytestmark = pytest.mark.xdist_group("experiments")

REPRO = ("python", "-m", "pipeline.repro")
EXPERIMENT = ("python", "-m", "pipeline.experiment")


def stages_shown(output):
    return [line.split()[-1] for line in output.splitlines() if " s  " in line[:12]]


def add_experiment(folder, name, **changes):
    (home := folder / "experiments" / name).mkdir(parents=True, exist_ok=True)
    shutil.copyfile(folder / "params.yaml", home / "params.yaml")
    configure(home, **changes)
    return home


@pytest.fixture(scope="module")
def reproduced(tmp_path_factory):
    folder = make(tmp_path_factory.mktemp("side-by-side"))
    configure(folder, labelled=[], baselines=["prob", "text-only"])
    return folder, run(folder, *REPRO)


@pytest.fixture(scope="module")
def experiment(reproduced):
    folder = reproduced[0]
    before = contents(folder / "data/reports"), (folder / "params.yaml").read_bytes()
    home = add_experiment(folder, "both", holdout="all")
    output = run(folder, *EXPERIMENT, "both")
    assert (contents(folder / "data/reports"), (folder / "params.yaml").read_bytes()) == before
    return home, output


def test_a_run_ends_on_one_screen_even_with_nothing_to_do(reproduced):
    folder, output = reproduced
    report = folder / "data/reports/ragtruth"
    ending = f"\n{(report / 'summary.txt').read_text()}The full report is {report}/report.html\n"
    assert output.endswith(ending)
    assert len(ending.splitlines()) <= 24
    shown = stages_shown(output)
    assert len(set(shown)) == len(shown) == output.removesuffix(ending).count("\n")
    assert "validation loss" in (folder / "data/logs/train@ragtruth-one-lemon.log").read_text()
    assert run(folder, *REPRO) == ending
    assert stages_run(run(folder, "dvc", "repro")) == []


def test_finished_stages_are_found_after_a_kill_and_frozen_ones_stay(reproduced, tmp_path):
    folder = shutil.copytree(reproduced[0], tmp_path / "copy", symlinks=True)
    run(folder, "dvc", "add", "corpus")
    (folder / "stages/dvc.lock").unlink()
    stages = folder / "dvc.yaml"
    assert stages_shown(run(folder, *REPRO)) == ["check"]
    stages.write_text(stages.read_text().replace("      cmd:", "      frozen: true\n      cmd:", 1))
    (table := folder / "data/reports/ragtruth/summary.txt").unlink()
    table.write_text("Mine\n")
    assert "Mine" in run(folder, *REPRO)


def test_an_experiment_reuses_what_ran_before_and_keeps_its_lock_file(reproduced, experiment):
    folder, (home, output) = reproduced[0], experiment
    shown = stages_shown(output)
    assert "train@ragtruth-two-lemon" in shown
    assert not {"extract@ragtruth-one", "extract@ragtruth-two", "evaluate@ragtruth-one"} & {*shown}
    ties.check_experiment(home)
    assert "extract@ragtruth-one" in yaml.safe_load((home / "dvc.lock").read_text())["stages"]
    kept = contents(home)
    assert not any(str(folder).encode() in content for content in kept.values())

    (home / "gone.csv").write_text("A dataset that has left the experiment")
    append(home / "dvc.lock", "  report@gone:\n    cmd: python -m pipeline report gone\n")
    mine = {"notes.csv": b"Mine", "notes.md": b"Mine too"}
    for name, content in mine.items():
        (home / name).write_bytes(content)
    assert stages_shown(run(folder, *EXPERIMENT, "both")) == ["check", "summary"]
    assert contents(home) == kept | mine
    for name in mine:
        (home / name).unlink()


@pytest.mark.parametrize("name", ["ragtruth.csv", "ragtruth.md", "params.yaml"])
def test_an_edited_result_or_setting_is_no_longer_tied(experiment, tmp_path, name):
    home = shutil.copytree(experiment[0], tmp_path / "copy")
    (home / name).write_text((home / name).read_text().replace("0", "1", 1))
    with pytest.raises(AssertionError):
        ties.check_experiment(home)


def test_the_results_page_is_rendered_from_an_experiment(experiment, tmp_path):
    shutil.copytree(ROOT / "docs/results", tmp_path / "docs/results")
    shutil.copy(ROOT / "README.md", tmp_path)
    home = shutil.copytree(experiment[0], tmp_path / "experiments/records")
    cells = (home / "ragtruth.csv").rename(home / "records.csv")
    for name in ("hallucination", "smollm3", "guard"):
        shutil.copytree(ROOT / "experiments" / name, tmp_path / "experiments" / name)
    tables = ties.published(pages(tmp_path)[tmp_path / "docs/results.md"])
    task, lines = next((task, lines) for name, task, lines in tables if tmp_path / name == cells)
    assert lines[0] == ["Method", "one", "two", "mean"]
    ties.check_figures(cells, task, lines)
    lines[1][1] = "12.3"
    with pytest.raises(AssertionError):
        ties.check_figures(cells, task, lines)


def test_an_unknown_experiment_or_a_path_of_this_machine_is_refused(reproduced):
    folder = reproduced[0]
    data = {"ragtruth": {"kind": "ragtruth", "path": str(folder / "corpus"), "sample": {}}}
    home = add_experiment(folder, "local", data=data)
    assert "Give a relative path" in run(folder, *EXPERIMENT, "local", fails=True)
    assert "local." in run(folder, *EXPERIMENT, "../local", fails=True).split("Choose from")[1]
    assert list(contents(home)) == ["params.yaml"]


def test_export_is_recorded_by_dvc_and_leaves_the_settings_alone(reproduced, tmp_path):
    folder = shutil.copytree(reproduced[0], tmp_path / "copy", symlinks=True)
    params = (folder / "params.yaml").read_bytes()
    export = ("python", "-m", "pipeline.export", "ragtruth", "a.jsonl", "--llm", "three.b")
    assert stages_shown(run(folder, *export)) == ["check", "generate@ragtruth-three.b"]
    assert (folder / "params.yaml").read_bytes() == params
    stages = yaml.safe_load((folder / "stages/dvc.lock").read_text())["stages"]
    (out,) = stages["generate@ragtruth-three.b"]["outs"]
    assert out["md5"] == ties.md5(folder / out["path"])
    assert len((folder / "a.jsonl").read_text().splitlines()) == 80
    assert stages_shown(run(folder, *REPRO)) == ["check"]
