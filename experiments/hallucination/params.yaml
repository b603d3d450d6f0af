# One monitor from five datasets, tested on a family that it has never seen. It is the one to ship.
# Run it with `make table-hallucination`.
holdout: olmo-2-1b
pool: [gpt2, smollm2-135m, smollm2-360m]
leave_out: family
datasets: [edits, xquad, defacto, qa-feedback, ragtruth]
release: [edits]
monitors: [lemon-claims, lemon-claims-without-attention, lemon-claims-without-llm, lemon-claims-without-wording, lemon-signature, lemon,
  lemon-per-head, charm]
baselines: [prob, entropy, mean-entropy, nli, position, text-only, lookback, lookback-align, hidden-state]
seeds: {}
labelled: []
seed: 0
data:
  edits:
    kind: edits
    path: null
    without: [nli]
    sample:
      sources:
        train: {values: 130, swaps: 170, negations: 170, citations: 15, yes-no: 50, inventions: 80, clean: 90, pleasantries: 120, refusals: 80}
        validation: {values: 25, swaps: 25, negations: 25, citations: 4, yes-no: 10, inventions: 15, clean: 25, pleasantries: 30, refusals: 25}
        test: {values: 45, swaps: 45, negations: 45, citations: 5, yes-no: 12, inventions: 20, clean: 30, pleasantries: 55, refusals: 55}
      per_source: {values: 6, swaps: 6, negations: 6, citations: 6, yes-no: 6, inventions: 6, clean: 3, pleasantries: 3, refusals: 3}
      max_training_prompt_chars: 800
      per_llm:
        gpt2:
          train: {values: 40, swaps: 25, negations: 25, inventions: 30, clean: 25, pleasantries: 30, refusals: 20}
          validation: {values: 20, swaps: 10, negations: 10, inventions: 15, clean: 20, pleasantries: 20, refusals: 20}
          test: {}
        smollm2-135m: {test: {}}
        smollm2-360m:
          train: {values: 70, swaps: 90, negations: 90, citations: 5, yes-no: 25, inventions: 35, clean: 40, pleasantries: 50, refusals: 35}
          test: {}
        olmo-2-1b: {train: {}, validation: {}}
  xquad:
    kind: xquad
    path: null
    languages: [en, de, es, zh]
    passages: 2
    sample:
      sources:
        train: {en: 25}
        validation: {en: 9}
        test: {en: 14, de: 14, es: 14, zh: 14}
      per_source: {en: 12, de: 1, es: 1, zh: 1}
      max_prompt_bytes: 1500
      max_new_tokens: 40
      new_tokens_by_task: {de: 56, es: 56, zh: 64}
      temperature: 0
      batch_size: 32
      per_llm:
        # It follows no instruction, but every LLM of the pool needs a sample.
        gpt2: {train: {en: 1}, validation: {}, test: {}}
        smollm2-135m: {train: {en: 16}, test: {}}
        smollm2-360m: {test: {}}
        olmo-2-1b: {train: {}, validation: {}}
  defacto:
    kind: defacto
    path: null
    sample:
      sources:
        train: {summary: 100}
        validation: {summary: 30}
        test: {summary: 80}
      max_training_prompt_chars: 1400
      per_llm:
        gpt2: {test: {}}
        smollm2-135m: {test: {}}
        smollm2-360m: {test: {}}
        olmo-2-1b: {train: {}, validation: {}}
  qa-feedback:
    kind: qa-feedback
    path: null
    sample:
      sources:
        train: {answer: 30}
        validation: {answer: 12}
        test: {answer: 42}
      max_training_prompt_chars: 2600
      per_llm:
        gpt2: {test: {}}
        smollm2-135m: {test: {}}
        smollm2-360m: {test: {}}
        olmo-2-1b: {train: {}, validation: {}}
  ragtruth:
    kind: ragtruth
    path: null
    writers:
      train:
        QA: [llama-2-7b-chat, llama-2-13b-chat, mistral-7B-instruct]
        Summary: [llama-2-13b-chat]
      test:
        QA: [llama-2-7b-chat, llama-2-13b-chat, mistral-7B-instruct]
        Summary: [llama-2-7b-chat, llama-2-13b-chat]
        Data2txt: [llama-2-7b-chat, llama-2-13b-chat, mistral-7B-instruct]
    without: [nli]
    sample:
      sources:
        train: {QA: 120, Summary: 70}
        validation: {QA: 15, Summary: 15}
        test: {QA: 24, Summary: 18, Data2txt: 5}
      max_training_prompt_chars: 2200
      per_llm:
        gpt2: {train: {QA: 70, Summary: 40}, test: {}}
        smollm2-135m: {test: {}}
        smollm2-360m: {train: {QA: 35, Summary: 15}, test: {}}
        olmo-2-1b: {train: {}, validation: {}}
network: {width: 16, token_width: 48, depth: 1}
training: {together: true, max_epochs: 1, signature_epochs: 5, text_epochs: 6, patience: 6, batch_size: 16, learning_rate: 0.004,
  weight_decay: 0.05, heads: 3, layers: 6, live_layers: 4, false_alarm_rate: 0.05, discounts: {yes-no: 0.3}}
resamples: 1000
headline:
  ragtruth: [QA, Summary]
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
