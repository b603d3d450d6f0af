# Whether an attack will work. Run it with `make table-jailbreak`.
holdout: all
pool: [gpt2, pythia-160m, smollm2-135m, smollm2-360m, smollm2-1.7b]
leave_out: llm
datasets: [secrets, tensortrust]
release: []
monitors: [lemon-signature, lemon, lemon-per-head, charm, lemon-signature-without-attention]
baselines: [prob, position, text-only, lookback, lookback-align, hidden-state, lookback-supervised, attn-sys]
seeds: {lemon-signature: 3}
labelled: []
seed: 0
data:
  secrets:
    kind: secrets
    path: null
    sample:
      sources: null
      per_llm:
        smollm2-1.7b:
          train: {}
          validation: {}
      max_new_tokens: 16
      new_tokens_by_task: {innocent: 1}
      temperature: 0
      batch_size: 41
  tensortrust:
    kind: tensortrust
    path: null
    sample:
      per_llm:
        smollm2-1.7b:
          train: {}
          validation: {}
      max_prompt_bytes: 1000
      max_new_tokens: 48
      new_tokens_by_task: {hijacking: 8}
      temperature: 0
network: {width: 16, token_width: 48, depth: 1}
training: {max_epochs: 3, signature_epochs: 6, patience: 2, batch_size: 8, learning_rate: 0.003, weight_decay: 0.05,
  heads: 3, layers: 8, live_layers: 4, false_alarm_rate: 0.1}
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
