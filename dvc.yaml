# `dvc repro` runs these stages and whatever they need from pipeline/dvc.yaml.
stages:
  report:
    foreach: ${datasets}
    do:
      cmd: python -m pipeline report ${item}
      deps:
        - data/checked
        - data/evaluations/${item}/${holdout}
        - ${code}/pipeline/stages/report.py
        - ${code}/pipeline/means.py
        - ${code}/pipeline/tables.py
        - ${code}/pipeline/figures.py
      params: [holdout, pool, headline]
      outs:
        - data/reports/${item}/cells.csv
        - data/reports/${item}/table.md
        - data/reports/${item}/roc.png
      metrics:
        - data/reports/${item}/metrics.json
      plots:
        - data/reports/${item}/roc:
            x: false_positive_rate
            y: true_positive_rate

  release:
    foreach: ${release}
    do:
      cmd: python -m pipeline release ${item}
      deps:
        - data/monitors/${item}/none/lemon
        - data/pool/${item}
        - data/reports/${item}/cells.csv
        - ${code}/pipeline/stages/release.py
        - ${code}/pipeline/card.md
        - ${code}/pipeline/means.py
        - ${code}/pipeline/tables.py
      outs:
        - data/releases/${item}
