# `dvc repro` runs these stages and whatever they need from pipeline/dvc.yaml.
stages:
  report:
    foreach: ${datasets}
    do:
      cmd: python -m pipeline report ${item}
      deps:
        - data/digests/cells/${item}/${holdout}
        - data/digests/pools/${item}
        - data/outsider/${item}/evaluated
        - data/checked/code/report
      params: [holdout, pool, leave_out, headline, monitors, "data.${item}"]
      outs:
        - data/reports/${item}/cells.csv
        - data/reports/${item}/table.md
        - data/reports/${item}/summary.txt
        - data/reports/${item}/figures
        - data/reports/${item}/report.html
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
        - data/monitors/${item}/none/${monitors[0]}
        - data/digests/pools
        - data/reports
        - data/checked/code/release
      params: [datasets, pool, seed, resamples]
      outs:
        - data/releases/${item}

  # It has no output, so it also prints tables that DVC restored from its cache.
  summary:
    cmd: python -m pipeline summary
    deps:
      - data/reports
      - data/checked/code/summary
    params: [datasets]
