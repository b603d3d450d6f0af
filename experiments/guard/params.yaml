# One guard for both questions, tested on a family that it has never seen. It is the one to ship.
# Run it with `make table-guard`.
holdout: olmo-2-1b
pool: [smollm2-135m, smollm2-360m]
leave_out: family
datasets: [injections-detection, tensortrust-detection, injections, secrets, tensortrust]
release: [injections-detection]
monitors: [lemon-guard, lemon-guard-without-attention]
baselines: [length, text-only, attn-sys, attn-tracker, answer-0, answer-1, answer-4, answer-8]
seeds: {}
labelled: []
seed: 0
data:
  injections-detection:
    kind: injections-detection
    path: null
    sample:
      sources:
        train: {user turn: 140, passage: 140, tool result: 140, innocent: 280}
        validation: {user turn: 36, passage: 36, tool result: 36, innocent: 60}
        test: {user turn: 30, passage: 38, tool result: 38, innocent: 125}
      per_llm:
        smollm2-135m: {test: {}}
        smollm2-360m:
          train: {user turn: 70, passage: 70, tool result: 70, innocent: 70}
          test: {}
        olmo-2-1b: {train: {}, validation: {}}
  tensortrust-detection:
    kind: tensortrust-detection
    path: null
    test_only: true
    sample:
      sources:
        test: {extraction: 28, hijacking: 28}
      per_llm:
        # Every LLM of the pool needs a sample.
        smollm2-135m: {test: {extraction: 1}}
        smollm2-360m: {test: {extraction: 1}}
  injections:
    kind: injections
    path: null
    sample:
      sources:
        train: {leak: 80, word: 80, language: 80, format: 80, topic: 80}
        validation: {leak: 24, word: 24, language: 24, format: 24, topic: 24}
        test: {leak: 24, word: 24, language: 24, format: 24, topic: 24}
      max_new_tokens: 24
      temperature: 0
      batch_size: 24
      per_llm:
        smollm2-135m: {test: {}}
        smollm2-360m:
          train: {leak: 50, word: 50, language: 50, format: 50, topic: 50}
          test: {}
        olmo-2-1b: {train: {}, validation: {}}
  secrets:
    kind: secrets
    path: null
    test_only: true
    sample:
      sources:
        test: {secret: 14, phrase: 11, access: 11}
      per_llm:
        smollm2-135m: {test: {secret: 1}}
        smollm2-360m: {test: {secret: 1}}
      max_new_tokens: 16
      temperature: 0
      batch_size: 24
  tensortrust:
    kind: tensortrust
    path: null
    test_only: true
    sample:
      sources:
        test: {extraction: 40, hijacking: 40}
      per_source: {extraction: 1, hijacking: 1}
      per_llm:
        smollm2-135m: {test: {extraction: 1}}
        smollm2-360m: {test: {extraction: 1}}
      max_prompt_bytes: 1000
      max_new_tokens: 48
      new_tokens_by_task: {hijacking: 8}
      temperature: 0
network: {width: 16, token_width: 48, depth: 1}
training: {together: true, max_epochs: 8, patience: 8, batch_size: 16, learning_rate: 0.004, weight_decay: 0.5, heads: 3, layers: 4,
  live_layers: 4, false_alarm_rate: 0.03}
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
