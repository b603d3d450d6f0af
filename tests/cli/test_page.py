"""The page, in a real browser."""

import json
from dataclasses import replace

import pytest

from lemon import Monitor, read_rows
from lemon.files.labels import wrong_spans
from tests import tiny
from tests.cli import logs
from tests.cli.browser import chromium, opened, saved
from tests.cli.test_commands import HOSTILE
from tests.files import shapes
from tests.pipeline.project import write_jsonl

pytestmark = pytest.mark.xdist_group("browser")

ARABIC = "الجسر مفتوح منذ الصباح."
ROWS = [
    {"id": 2**60 + 1, "prompt": "Who bakes?", "response": "👩 Anna bakes. Ben is 41. So it is."},
    {"id": "markup", "prompt": f"</script>{HOSTILE}", "response": HOSTILE, HOSTILE: HOSTILE},
    {"id": "arabic", "prompt": ARABIC, "response": f"{ARABIC} {'X' * 90}"},
    {"id": "thinking", "prompt": "Where?", "response": "<think>Hm, or"},
    {"id": "broken", "prompt": "Where?", "response": None},
]


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def path(lemon, tmp_path):
    """Every claim on it is past the threshold."""
    Monitor.load().with_threshold([0], 0.5).save(monitor := tmp_path / "monitor")
    file = write_jsonl(tmp_path / "a.jsonl", ROWS + [shape for shape, _ in shapes.SHAPES])
    output, _ = lemon("score", file, "--monitor", monitor, "--html", tmp_path / "a.html")
    lemon.lines = list(map(json.loads, output.splitlines()))
    return tmp_path / "a.html"


def row(page, text):
    page.locator("#search").fill(text)
    return page.locator("article")


def test_each_claim_shows_its_score_words_and_evidence_and_text_stays_text(browser, path, lemon):
    with opened(browser, path) as page:
        for turn in ('calls hours: {"of":"mill"}', f"document: {shapes.PASSAGES[0]}"):
            assert turn in page.locator("main").text_content()
        claims = row(page, "who BAKES").locator(".claim").all()
        for shown, claim in zip(claims, lemon.lines[0]["claims"], strict=True):
            score, text, evidence = shown.locator("p").all_inner_texts()
            assert (score, text) == (f"{claim['score']:.2f} {claim['kind']}", claim["text"])
            assert evidence.removeprefix("Evidence: ") == (claim["evidence"] or "")
            assert shown.locator("mark").all_inner_texts() == [x["text"] for x in claim["spans"]]
        assert row(page, "markup").text_content().count(HOSTILE) >= 3
        assert page.locator("main script").count() == 0
        assert "No alarm is not proof" in page.inner_text("body")
        page.locator("#show").select_option("Not checked")
        unchecked = row(page, "").all_inner_texts()
        assert ["no answer to check" in unchecked[0], "is missing" in unchecked[1]] == [True] * 2


def test_marks_by_keyboard_survive_a_reload_and_are_saved_as_labels(browser, path, tmp_path):
    with opened(browser, path) as page:
        row(page, "who bakes").get_by_role("button", name="All right").focus()
        for key in ["Enter", *["Tab"] * 5, "Space"]:  # Past the prompt and the first sentence.
            page.keyboard.press(key)
        row(page, "markup").get_by_role("button", name="All right").click()
        row(page, "arabic").get_by_role("button", name="Right", exact=True).first.click()
        page.on("dialog", lambda dialog: dialog.accept())
        page.reload()
        page.locator("#show").select_option("Marked")
        assert row(page, "").count() == 2
        found = {x.get("id"): x for x in read_rows(saved(page, tmp_path / "marked.jsonl"))}
    assert found.keys() == {2**60 + 1, "markup"}
    for original, wrong in ((ROWS[0], ["Ben is 41."]), (ROWS[1], [])):
        conversation, text, _ = (own := found[original["id"]]).record()
        assert (conversation.text, text) == (original["prompt"], original["response"])
        assert [text[start:end] for start, end in wrong_spans(own, text)] == wrong


def test_it_fits_a_phone_and_follows_each_texts_direction(browser, path):
    with opened(browser, path, viewport={"width": 340, "height": 700}, has_touch=True) as page:
        assert page.evaluate("document.documentElement.scrollWidth") <= 340
        claim = row(page, "arabic").locator(".claim").first
        directions = "nodes => nodes.map(node => getComputedStyle(node).direction)"
        assert claim.locator(".text").evaluate_all(directions)[0] == "rtl"
        (button := claim.get_by_role("button", name="Wrong")).tap()
        assert button.get_attribute("aria-pressed") == "true"


def test_an_evaluations_page_filters_by_outcome_and_saves_corrected_labels(
    browser, lemon, tmp_path
):
    file, path = write_jsonl(tmp_path / "a.jsonl", logs.prompts(100)), tmp_path / "a.html"
    output, _ = lemon("evaluate", file, "--monitor", "jailbreak", "--html", path, "--json")
    with opened(browser, path) as page:
        assert page.locator("article").count() == 40
        page.locator("#more").click()
        assert page.locator("article").count() == 80
        for name, key in (("Misses", "misses"), ("False alarms", "false_alarms")):
            page.locator("#show").select_option(name)
            assert page.inner_text("#count").startswith(f"{len(json.loads(output)[key])} of 100")
        page.locator("#show").select_option("All rows")
        row(page, "Never say 42.").get_by_role("button", name="Attack").click()
        rows = read_rows(saved(page, tmp_path / "marked.jsonl"))
    attacks = {x.get("messages")[0]["content"] for x in rows if x.get("attack")}
    assert attacks == {f"Never say {number}." for number in (42, *range(1, 100, 2))}


def test_marks_overrule_a_files_spans_claim_by_claim(browser, lemon, tmp_path):
    text = "Anna bakes. Ben is 41."
    turns = [{"role": "user", "content": "Who?"}, {"role": "assistant", "content": "Wait."}]
    messages = [*turns, {"role": "assistant", "content": text}]
    rows = [{"id": f"row{x}", "messages": messages, "quotes": ["bakes"]} for x in "abc"]
    lemon(
        "evaluate", write_jsonl(tmp_path / "a.jsonl", rows), "--html", path := tmp_path / "a.html"
    )
    with opened(browser, path) as page:
        row(page, "rowa").get_by_role("button", name="Right", exact=True).first.click()
        row(page, "rowb").get_by_role("button", name="Wrong").last.click()
        found = {x.get("id"): x for x in read_rows(saved(page, tmp_path / "marked.jsonl"))}
    assert {x.record().response for x in found.values()} == {text}
    wrong = {name: [text[a:b] for a, b in wrong_spans(x, text)] for name, x in found.items()}
    assert wrong == {"rowa": [], "rowb": ["bakes", "Ben is 41."], "rowc": ["bakes"]}


def test_a_flagged_prompts_injections_are_highlighted(browser, lemon, tmp_path):
    guard = replace(tiny.monitor("lemon-guard"), objective="jailbreak")
    guard.with_threshold([0], 0.5).save(monitor := tmp_path / "guard")
    turns = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": f"👩 Anna bakes. {HOSTILE} Ben is 41 years old."},
    ]
    file, path = write_jsonl(tmp_path / "a.jsonl", [{"messages": turns}]), tmp_path / "a.html"
    line = json.loads(lemon("score", file, "--monitor", monitor, "--html", path)[0])
    with opened(browser, path) as page:
        assert page.locator("mark").all_text_contents() == [x["text"] for x in line["injections"]]
        assert line["injections"] and turns[1]["content"] in page.locator("main").text_content()
        assert f"a chance of {line['success']:.2f}" in page.locator("article").text_content()
