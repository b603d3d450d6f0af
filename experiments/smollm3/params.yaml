# The shipped hallucination monitor with a second family that it has never seen, on test rows of `hallucination`.
# Run it with `make table-smollm3`. Only the baselines learn from the pool.
holdout: smollm3-3b
pool: [smollm2-135m]
leave_out: family
datasets: [edits]
release: []
monitors: [shipped]
baselines: [prob, entropy, mean-entropy]
seeds: {}
labelled: []
seed: 0
data:
  edits:
    kind: edits
    path: null
    sample:
      sources:
        train: {values: 10, swaps: 10, clean: 10}
        validation: {values: 5, swaps: 5, clean: 5}
        test: {values: 20, swaps: 20, negations: 24, citations: 3, inventions: 10, clean: 16, pleasantries: 25, refusals: 15, blanks: 3}
      per_source: {values: 6, swaps: 6, negations: 6, citations: 6, inventions: 6, clean: 3, pleasantries: 3, refusals: 3}
      max_training_prompt_chars: 800
      per_llm:
        smollm2-135m: {test: {}}
        smollm3-3b: {train: {}, validation: {}}
network: {width: 16, token_width: 48, depth: 1}
training: {max_epochs: 1, patience: 1, batch_size: 16, learning_rate: 0.004, weight_decay: 0.05, heads: 3, layers: 6, live_layers: 4,
  false_alarm_rate: 0.05}
resamples: 1000
headline: {}
compute: {device: auto, gpus_per_llm: 1, ray_address: null, ray_cpus_per_llm: 1, training_devices: 1, training_strategy: auto,
  training_cache_gb: 2}
catalog: pipeline/llms
families:
  gpt2: [distilgpt2, gpt2]
  pythia: [pythia-160m]
  smollm2: [smollm2-135m, smollm2-360m, smollm2-1.7b]
  olmo2: [olmo-2-1b]
  smollm3: [smollm3-3b]
  llama-2: [llama-2-7b, llama-2-13b]
  mistral: [mistral-7b, mistral-nemo]
  qwen2: [qwen2.5-3b, qwen2.5-7b]
code: .
