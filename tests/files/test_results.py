import csv
import json

import pyarrow.parquet as pq

from lemon import Claim, Report, Span
from lemon.files.results import line_of, write_csv, write_parquet

REPORT = Report.of(
    [SPAN := Span(0, 4, "=1+1", 0.9)], [Claim(0, 4, "=1+1", 0.9, None, [SPAN], "=2")], 0.9, 0.5
)


def test_no_input_column_reads_as_a_verdict():
    names = [*REPORT.to_json(), "error", "place"]
    for spell in (str.lower, str.upper):
        for result in (REPORT, "Too long."):
            line = line_of("line 1", {spell(name): "mine" for name in names}, result)
            own = {name for name, value in line.items() if value == "mine"}
            assert own == {f"input_{spell(name)}" for name in names}
    line = line_of("line 1", {"Tokens": 1, "tokens": 2, "input_tokens": 3}, "Too long.")
    assert sorted(value for value in line.values() if isinstance(value, int)) == [1, 2, 3]
    assert line["input_tokens"] == 3


def test_a_spreadsheet_runs_nothing(tmp_path):
    columns = {"=a": "@SUM(1)", "b": " -2+3", "c": "-5", "d": -5, "e": "Dvořák\n\ud800"}
    lines = [line_of("line 1", columns, REPORT), line_of("line 2", {}, "Too long.")]
    write_csv(tmp_path / "a.csv", lambda: lines)
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        scored, failed = csv.DictReader(file)
    shown = [scored[name] for name in ("'=a", "b", "c", "d", "e", "text")]
    assert shown == ["'@SUM(1)", "' -2+3", "-5", "-5", "Dvořák\n\\ud800", "'=1+1"]
    assert json.loads(scored["spans"]) == lines[0]["spans"]
    assert (failed["error"], failed["score"], failed["flagged"]) == ("Too long.", "", "")


def test_parquet_holds_columns_that_come_late_or_change_type(tmp_path):
    lines = [line_of("line 1", {"id": 1, "n": 1, "odd": 1}, "Too long.")] * 1500
    lines.append(line_of("line 2", {"id": 2, "n": 0.5, "odd": [2**70], "late": True}, REPORT))
    write_parquet(tmp_path / "a.parquet", lambda: lines)
    first, *_, last = rows = pq.read_table(tmp_path / "a.parquet").to_pylist()
    assert len(rows) == len(lines)
    assert last == lines[-1] | {"odd": f"[{2**70}]"}
    assert (first["odd"], first["late"], first["flagged"], first["score"]) == (
        "1",
        None,
        None,
        None,
    )
