# The stages for each dataset in `datasets` and each LLM in `pool`. docs/pipeline.md describes them.
# `check` watches all the code, and lists each stage's imports in data/checked/code/.
vars:
  - ../params.yaml

stages:
  check:
    wdir: ..
    cmd: python -m pipeline check
    deps:
      - params.yaml
      - ${catalog}
      - ${code}/lemon
      - ${code}/pipeline/checks
      - ${code}/pipeline/config
      - ${code}/pipeline/corpus
      - ${code}/pipeline/datasets
      - ${code}/pipeline/evaluation
      - ${code}/pipeline/examples
      - ${code}/pipeline/inference
      - ${code}/pipeline/methods
      - ${code}/pipeline/objectives
      - ${code}/pipeline/reporting
      - ${code}/pipeline/stages
      - ${code}/pipeline/storage
    # The stage deletes these itself. DVC could not in older projects, where data/checked is a file.
    outs:
      - data/checked/passed:
          cache: false
          persist: true
      - data/checked/digest:
          cache: false
          persist: true

  prepare:
    matrix: &per_dataset
      dataset: ${datasets}
    wdir: ..
    cmd: python -m pipeline prepare ${item.dataset}
    deps:
      - data/checked/passed
      - data/checked/datasets/${item.dataset}/objective
      - data/checked/inputs/${item.dataset}
      - data/checked/code/prepare
    params:
      - seed
      - data.${item.dataset}
    outs:
      - data/examples/${item.dataset}.parquet

  generate:
    matrix: &per_llm
      dataset: ${datasets}
      llm: ${pool}
    wdir: ..
    cmd: python -m pipeline generate ${item.dataset} ${item.llm}
    deps:
      - data/examples/${item.dataset}.parquet
      - ${catalog}/${item.llm}.yaml
      - data/checked/weights/${item.llm}
      - data/checked/code/generate
    params: &sample
      - seed
      - data.${item.dataset}.sample
    outs:
      - data/responses/${item.dataset}/${item.llm}.parquet

  extract:
    matrix: *per_llm
    wdir: ..
    cmd: python -m pipeline extract ${item.dataset} ${item.llm}
    deps:
      - data/responses/${item.dataset}/${item.llm}.parquet
      - data/checked/datasets/${item.dataset}/contents.json
      - ${catalog}/${item.llm}.yaml
      - data/checked/weights/${item.llm}
      - data/checked/code/extract
    outs:
      - data/graphs/${item.dataset}/${item.llm}.zarr

  align:
    matrix: *per_llm
    wdir: ..
    cmd: python -m pipeline align ${item.dataset} ${item.llm}
    deps:
      - data/examples/${item.dataset}.parquet
      - data/graphs/${item.dataset}/${item.llm}.zarr
      - data/checked/inputs/${item.dataset}
      - data/checked/code/align
    params:
      - data.${item.dataset}
    outs:
      - data/labels/${item.dataset}/${item.llm}.parquet
      - data/digests/labels/${item.dataset}/${item.llm}

  collect:
    matrix: *per_dataset
    wdir: ..
    cmd: python -m pipeline collect ${item.dataset}
    deps:
      - data/digests/labels
      - data/examples
      - data/checked/datasets/${item.dataset}/methods.json
      - data/checked/start
      - data/checked/code/collect
    params: [pool]
    outs:
      - data/digests/pools/${item.dataset}

  train:
    matrix:
      dataset: ${datasets}
      llm: ${pool}
      method: ${monitors}
    wdir: ..
    cmd: python -m pipeline train ${item.dataset} ${item.llm} ${item.method}
    deps: &train_deps
      - data/digests/pools/${item.dataset}
      - data/checked/code/train
    params: &train_params
      [seed, seeds, pool, leave_out, families, network, training, compute.training_devices]
    outs:
      - data/monitors/${item.dataset}/${item.llm}/${item.method}
      - data/digests/monitors/${item.dataset}/${item.llm}/${item.method}

  train-on-pool:
    matrix:
      dataset: ${release}
    wdir: ..
    cmd: python -m pipeline train ${item.dataset} none ${monitors[0]}
    deps: *train_deps
    params: *train_params
    outs:
      - data/monitors/${item.dataset}/none/${monitors[0]}

  fit-baselines:
    matrix: *per_llm
    wdir: ..
    cmd: python -m pipeline fit_baselines ${item.dataset} ${item.llm}
    deps:
      - data/digests/pools/${item.dataset}
      - data/checked/code/fit_baselines
    params: [seed, pool, leave_out, families, baselines]
    outs:
      - data/monitors/${item.dataset}/${item.llm}/baselines
      - data/digests/monitors/${item.dataset}/${item.llm}/baselines

  adapt:
    matrix:
      dataset: ${datasets}
      llm: ${pool}
      count: ${labelled}
    wdir: ..
    cmd: python -m pipeline adapt ${item.dataset} ${item.llm} ${item.count}
    deps:
      - data/monitors/${item.dataset}/${item.llm}/${monitors[0]}
      - data/digests/pools/${item.dataset}
      - data/checked/code/adapt
    params: [seed, training]
    outs:
      - data/monitors/${item.dataset}/${item.llm}/adapted/${item.count}
      - data/digests/monitors/${item.dataset}/${item.llm}/adapted-${item.count}

  evaluate:
    matrix: *per_llm
    wdir: ..
    cmd: python -m pipeline evaluate ${item.dataset} ${item.llm}
    deps:
      - data/digests/monitors/${item.dataset}/${item.llm}
      - data/digests/pools/${item.dataset}
      - data/checked/code/evaluate
    params: [seed, seeds, monitors, baselines, labelled, resamples]
    outs:
      - data/evaluations/${item.dataset}/${item.llm}
      - data/digests/cells/${item.dataset}/all/${item.llm}
      - data/digests/cells/${item.dataset}/${item.llm}/pool

  # A template cannot add the holdout to the pool's list. So these two stages do all of the above
  # for a holdout outside the pool, and nothing for any other.
  extract-outsider:
    matrix: *per_dataset
    wdir: ..
    cmd: python -m pipeline extract_outsider ${item.dataset}
    deps:
      - data/examples/${item.dataset}.parquet
      - data/checked/datasets/${item.dataset}/contents.json
      - data/checked/outsider
      - data/checked/weights/outsider
      - data/checked/code/extract_outsider
    params: *sample
    outs:
      - data/outsider/${item.dataset}/extracted

  evaluate-outsider:
    matrix: *per_dataset
    wdir: ..
    cmd: python -m pipeline evaluate_outsider ${item.dataset}
    deps:
      - data/outsider/${item.dataset}/extracted
      - data/examples/${item.dataset}.parquet
      - data/checked/inputs/${item.dataset}
      - data/digests/pools/${item.dataset}
      - data/checked/code/evaluate_outsider
    params:
      - data.${item.dataset}
      - seed
      - seeds
      - pool
      - leave_out
      - families
      - monitors
      - baselines
      - labelled
      - network
      - training
      - resamples
    outs:
      - data/outsider/${item.dataset}/evaluated
