"""The code that a stage uses is the code that DVC watches, and no other edit runs it again."""

import ast
import json
from graphlib import TopologicalSorter
from pathlib import Path

import pytest
import yaml

from pipeline.config import code
from tests.pipeline.project import append, configure, run, use_records

ROOT = Path(__file__).parents[2]
STAGES = {
    name: stage.get("do", stage)
    for file in ("dvc.yaml", "pipeline/dvc.yaml")
    for name, stage in yaml.safe_load((ROOT / file).read_text())["stages"].items()
}
COMMANDS = [
    *("check", "prepare records", "generate records two"),
    *("extract ragtruth two", "align ragtruth two", "collect ragtruth"),
    *("extract_outsider ragtruth", "evaluate_outsider ragtruth", "report ragtruth"),
    *("train ragtruth one lemon", "train ragtruth none lemon", "fit_baselines ragtruth one"),
    *("adapt ragtruth one 8", "evaluate ragtruth one", "release ragtruth", "summary"),
]
OBSERVE = """
import importlib, json, pkgutil, sys

def ours():
    return {name for name in sys.modules if name.partition(".")[0] in ("lemon", "pipeline")}

def files(modules):
    return {sys.modules[name].__file__ for name in modules}

def on_call(frame, *_):
    called.add(frame.f_code.co_filename)

def on_event(event, arguments):
    if event == "open" and not str(arguments[0]).endswith((".py", ".pyc")):
        called.add(str(arguments[0]))

called, used = set(), {}
sys.addaudithook(on_event)
for command in sys.argv[1:]:
    name, *arguments = command.split()
    for module in ours():
        del sys.modules[module]
    from pipeline.stages import Settings
    launcher = ours()
    stage = importlib.import_module(f"pipeline.stages.{name}")
    called.clear()
    sys.settrace(on_call)
    stage.run(Settings.load(), *arguments)
    sys.settrace(None)
    used[name] = {"called": sorted(called), "imported": sorted(files(ours() - launcher))}
open("used.json", "w").write(json.dumps(used))
"""


def listed(stage):
    return {line.partition("  ")[2] for line in code.listing(stage).splitlines()}


def listings(*stages):
    return {stage: code.listing(stage) for stage in stages or code.stages()}


def in_packages(paths):
    inside = (Path(path) for path in paths if Path(path).is_relative_to(ROOT))
    names = (str(path.relative_to(ROOT)) for path in inside if path.is_file())
    return {name for name in names if name.startswith(("lemon/", "pipeline/"))}


def test_a_listing_has_every_file_that_the_stage_uses_when_it_runs(here):
    use_records(here, sources=1)
    training = yaml.safe_load(Path("params.yaml").read_text())["training"] | {"max_epochs": 1}
    baselines = ["text-only", "lookback-align"]
    configure(here, holdout="three.b", training=training, baselines=baselines)
    run(here, "python", "-c", OBSERVE, *COMMANDS)
    used = json.loads(Path("used.json").read_text())
    assert set(used) == set(code.stages())
    del used["check"]  # It reads every file, and DVC watches them all for it.
    for stage, seen in used.items():
        called, imported = in_packages(seen["called"]), in_packages(seen["imported"])
        assert f"pipeline/stages/{stage}.py" in called & imported
        unlisted = (called | imported) - listed(stage)
        # Importing a module runs its package's __init__.py, and whatever that imports.
        packages = {name for name in unlisted if name.endswith("__init__.py")}
        assert called - packages <= listed(stage), stage
        if not packages & {"pipeline/methods/__init__.py", "pipeline/datasets/__init__.py"}:
            assert unlisted == packages, stage


@pytest.mark.parametrize("name", STAGES)
def test_a_stage_depends_on_its_own_listing_and_on_no_other_code(name):
    script, deps = STAGES[name]["cmd"].split()[3], STAGES[name]["deps"]
    if name != "check":
        assert [dep for dep in deps if "code" in dep] == [f"data/checked/code/{script}"]
    watched = [dep.removeprefix("${code}/") for dep in STAGES["check"]["deps"]]
    assert [x for x in listed(script) if not any(map(Path(x).is_relative_to, watched))] == []


def test_folders_import_each_other_in_one_direction():
    uses = {}
    for file in (ROOT / "pipeline").glob("*/**/*.py"):
        folder, names = file.relative_to(ROOT).parts[1], []
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                names += [(start + alias.name).split(".") for alias in node.names]
        others = {name[1] for name in names if name[0] == "pipeline"} - {folder}
        uses.setdefault(folder, set()).update(others)
    order = list(TopologicalSorter(uses).static_order())  # It raises an error on a circle.
    assert order[-2:] == ["stages", "orchestration"]


def test_comments_and_docstrings_change_no_listing(code_copy):
    before = listings()
    for file in code_copy.rglob("*.py"):
        text = file.read_text().replace("\ndef ", "\n# A comment.\n\ndef ")
        text = text.replace(" -> None:\n", " -> None:  # Another.\n")
        file.write_text(f'"""A docstring."""\n{text}\n"""And\none more."""\n')
    assert listings() == before


@pytest.mark.parametrize(
    ("path", "untouched", "touched"),
    [
        ("pipeline/reporting", "generate extract align train evaluate", "report release"),
        ("pipeline/methods/training", "generate extract extract_outsider align", "train adapt"),
        ("pipeline/datasets", "generate extract train evaluate", "prepare align"),
        ("pipeline/orchestration", " ".join(code.stages()), ""),
        ("lemon/pages", "generate extract extract_outsider align train evaluate", "report"),
        ("lemon/cli", " ".join(code.stages()), ""),
        ("pipeline/local", " ".join(code.stages()), ""),
        ("lemon/nn", "generate extract extract_outsider align", "train evaluate"),
        ("lemon/report.py", "generate extract extract_outsider", "report"),
        ("lemon/attention/builder.py", "generate", "extract extract_outsider"),
        ("lemon/signature/probes.toml", "generate", "extract"),
        ("pipeline/config/settings.py", "", " ".join(code.stages())),
    ],
)
def test_an_edit_changes_the_listings_of_the_stages_that_use_it(
    code_copy, path, untouched, touched
):
    before, place = listings(), code_copy / path
    for file in place.rglob("*.py") if place.is_dir() else [place]:
        append(file, "X = 1\n")
    changed = {stage for stage, listing in listings().items() if listing != before[stage]}
    assert changed >= set(touched.split())
    assert not changed & set(untouched.split())


def test_text_that_looks_like_a_comment_inside_a_string_counts(code_copy):
    file, seen = code_copy / "pipeline/stages/collect.py", set()
    source = file.read_text()
    for text in ("a\n# b", "a\n# c", "a\n\n# c", "a \n\n# c"):
        file.write_text(f'{source}X = """{text}"""\n')
        seen.add(code.listing("collect"))
    assert len(seen) == 4


def test_relative_imports_and_data_beside_a_module_are_listed(code_copy):
    folder = code_copy / "pipeline/datasets"
    added = {"mine.py": b"from .rule import X\n", "rule.py": b"X = 1\n", "mine.csv": b"caf\xe9\n"}
    for name, content in added.items():
        (folder / name).write_bytes(content)
    append(folder / "__init__.py", "from . import mine\n")
    assert {f"pipeline/datasets/{name}" for name in added} <= listed("prepare")
