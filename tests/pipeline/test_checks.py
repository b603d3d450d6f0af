"""Bad settings and LLMs that cannot be had are refused before any work, with their cause."""

import os
from http.server import SimpleHTTPRequestHandler

import pytest
from huggingface_hub import constants

from lemon import LemonError
from pipeline.config import layout
from pipeline.config.settings import Settings
from pipeline.stages import check, main, prepare
from tests.pipeline.project import configure, run, stages_run
from tests.pipeline.servers import serving


def dataset(kind, **settings):
    return {"datasets": ["mine"], "data": {"mine": {"kind": kind, "sample": {}, **settings}}}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"pool": ["one"]}, "an LLM to train on"),
        ({"pool": ["one", "two", "two"]}, "twice"),
        ({"pool": ["one", "two", "a; rm"]}, "cannot be called 'a; rm'"),
        ({"datasets": ["ragtrth"]}, "Known names, from `data`: ragtruth"),
        ({"network": {"widht": 16}}, "network.widht"),
        ({"monitors": ["lemon", "prob"]}, "prob is in both"),
        ({"monitors": ["charm"]}, "charm cannot be"),
        ({"monitors": ["shipped"], "labelled": [8]}, "shipped, which is not trained here"),
        ({"baselines": ["charm"]}, "charm is a network"),
        ({"baselines": ["lemon-signature"]}, "Move it to `monitors`"),
        ({"baselines": ["porb"]}, "unknown name 'porb'"),
        ({"tensortrust_url": None}, r"is now `data\.tensortrust\.url`"),
        (dataset("tensortrust", url=None), r"data\.mine\.url"),
        (dataset("ragtruth", wirters={}), r"data\.mine\.wirters"),
        (dataset("file", path="absent.csv"), "there is nothing at absent.csv"),
        (dataset("flie"), "unknown name 'flie'"),
    ],
)
def test_bad_settings(here, changes, cause):
    (here / "stages/llms/a; rm.yaml").write_text("model: weights/one\n")
    with pytest.raises(LemonError, match=cause):
        check.run(Settings.load(**changes))


def test_an_llm_that_cannot_be_downloaded_is_refused_with_what_to_do(here, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(here / "hub"))
    advice = r"(?s)download the LLM Qwen/Qwen2\.5-3B.*stages/llms/qwen2\.5-3b\.yaml to their local"
    with pytest.raises(LemonError, match=advice):
        check.run(Settings.load(holdout="qwen2.5-3b"))
    assert not (layout.CHECKED / "passed").exists()


@pytest.mark.parametrize(("status", "retried"), [(503, True), (429, True), (404, False)])
def test_a_stage_asks_for_a_retry_only_if_the_download_may_pass(here, status, retried):
    class Failing(SimpleHTTPRequestHandler):
        def do_GET(self):
            self.send_error(status)

    with serving(here, Failing) as url, pytest.raises(SystemExit) as ended:
        configure(here, **dataset("tensortrust", url=url))
        main(["prepare", "mine"])
    assert (ended.value.code == os.EX_TEMPFAIL) == retried


def test_damaged_weights_are_no_failed_download(here):
    (here / "weights/two/model.safetensors").write_bytes(b"cut")
    with pytest.raises(SystemExit, match="Could not open the LLM"):
        main(["extract", "ragtruth", "two"])


def test_going_back_to_a_commit_drops_the_digests_of_the_other_one(here):
    command = ("dvc", "repro", "stages/dvc.yaml:check")
    run(here, *command)
    commit = {file: file.read_bytes() for file in (here / "params.yaml", here / "stages/dvc.lock")}
    configure(here, labelled=[8, 16])
    run(here, *command)
    (left := layout.monitor_digest("ragtruth", "one", "adapted-16")).parent.mkdir(parents=True)
    left.write_text("Of the other commit")
    for file, content in commit.items():
        file.write_bytes(content)
    assert stages_run(run(here, *command)) == ["check"]
    assert not left.exists()


def test_a_copy_that_dvc_does_not_watch_yet_is_not_taken_for_the_download(here, monkeypatch):
    monkeypatch.delenv("LEMON_DOWNLOADS", raising=False)
    configure(here, **dataset("ragtruth"))
    check.run(settings := Settings.load())
    (here / "corpus").rename(here / "ragtruth")
    monkeypatch.setenv("LEMON_DOWNLOADS", str(here))
    with pytest.raises(LemonError, match="Run it again"):
        prepare.run(settings, "mine")
    assert not (layout.CHECKED / "passed").exists()
    check.run(settings)
    prepare.run(settings, "mine")
    assert (layout.INPUTS / "mine").samefile("ragtruth")


def test_an_experiment_on_committed_code_restores_no_report_of_uncommitted_code(here, monkeypatch):
    def dependency(commit):
        monkeypatch.setenv("LEMON_COMMIT", commit)
        check.run(Settings.load())
        return (layout.CODE / "report").read_text()

    assert dependency("1234567-dirty") != dependency("89abcde") == dependency("f012345")
