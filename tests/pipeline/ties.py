"""Check published figures against cells, and cells against a lock file, with no pipeline code."""

import csv
import hashlib
import re
from functools import reduce
from itertools import groupby

import yaml

HEADLINE = (
    *("wrong_responses", "responses", "detected", "false_alarms"),
    *("response_auroc", "response_low", "response_high"),
)


def md5(path):
    return hashlib.md5(path.read_bytes()).hexdigest()


def check_experiment(folder):
    """Its cells, pages and parameters are those that its lock file names."""
    stages = yaml.safe_load((folder / "dvc.lock").read_text())["stages"].values()
    params = yaml.safe_load((folder / "params.yaml").read_text())
    hashes = {f["path"]: f["md5"] for s in stages for f in (*s["deps"], *s.get("outs", []))}
    assert [path for path in hashes if path.startswith(("/", "~", ".."))] == []
    assert hashes["params.yaml"] == md5(folder / "params.yaml")
    locked = [pair for s in stages for pair in s.get("params", {}).get("params.yaml", {}).items()]
    assert locked
    assert [(key, reduce(dict.get, key.split("."), params)) for key, _ in locked] == locked
    assert {file.stem for file in folder.glob("*.csv")} == set(params["datasets"])
    for dataset in params["datasets"]:
        assert hashes[f"data/reports/{dataset}/cells.csv"] == md5(folder / f"{dataset}.csv")
        assert hashes[f"data/reports/{dataset}/table.md"] == md5(folder / f"{dataset}.md")


def published(text):
    """Each table of results in a page: the file of its cells, its task and its lines."""
    marker = None
    for is_table, lines in groupby(text.splitlines(), lambda line: line.startswith("|")):
        if not is_table:
            marker = re.search(r"<!-- cells: (\S+) (.+) -->\s*$", "\n".join(lines))
            continue
        header, _, *rows = ([text.strip() for text in line.split("|")[1:-1]] for line in lines)
        if marker or any(re.match(r"\**\d+\.\d\b(?! \w)", text) for row in rows for text in row):
            assert marker, f"The table with the columns {header} does not name its cells."
            yield marker[1], marker[2], [header, *rows]


def check_figures(file, task, lines):
    """Every figure in a method's line is in that method's cell, or one of its cells."""
    with file.open() as stream:
        cells = list(csv.DictReader(stream))
    header, *rows = lines
    checked = 0
    for row in rows:
        name = row[0].split(" (")[0]
        if header[1] == "Without" and row[1]:
            name += f"-without-{row[1].replace(' ', '-')}"
        own = [cell for cell in cells if name in (cell["method"], cell["holdout"])]
        for column, text in zip(header[1:], row[1:], strict=True) if own else []:
            exact = [c for c in own if (c["holdout"], c["task"]) == (column, task)]
            exact = exact or [c for c in own if (c["holdout"], c["task"]) == ("mean", column)]
            figures = re.findall(r"-?\d+\.?\d*", text)
            values = [[value for value in cell.values() if _is_number(value)] for cell in own]
            if exact:
                keys = ("auroc", "low", "high") if exact[0]["auroc"] else ("false_alarms",)
                for figure, key in zip(figures, keys, strict=False):
                    assert _rounds_to(exact[0][key], figure), (name, column)
            elif figures:
                fits = (
                    all(any(_rounds_to(v, f) for v in cell) for f in figures) for cell in values
                )
                assert any(fits), (name, column)
            checked += len(figures)
    assert checked


def check_datasets(folder, what, lines):
    """A table across datasets, of one method's cells by dataset or of one measure by method."""
    header, *rows = lines
    for name, *texts in rows:
        if header[0] == "Method":
            pairs = [(x, text) for x, text in zip(header[1:], texts, strict=True) if text != "–"]
            for dataset, text in pairs:
                cells = _cells(folder, dataset, name)
                assert any(cell[what] and _rounds_to(cell[what], text) for cell in cells), name
            continue
        figures = re.findall(r"\d+\.?\d*", " ".join(texts))
        assert figures
        values = [[x[key] for key in HEADLINE if x[key]] for x in _cells(folder, name, what)]
        fitting = (x for x in values if len(x) == len(figures))
        assert any(all(map(_rounds_to, x, figures, strict=True)) for x in fitting), name


def _cells(folder, heading, method):
    with (folder / f"{re.search('`(.+?)`', heading)[1]}.csv").open() as stream:
        return [cell for cell in csv.DictReader(stream) if cell["method"] == method]


def _is_number(text):
    return re.fullmatch(r"-?\d+\.?\d*", text)


def _rounds_to(value, figure):
    return f"{float(value):.{len(figure.partition('.')[2])}f}" == figure
