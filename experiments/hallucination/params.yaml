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
        train: {values: 70, swaps: 80, negations: 80, citations: 8, yes-no: 25, inventions: 45, clean: 45, pleasantries: 60, refusals: 40,
          surveys: 8, paraphrases: 20, reworded: 25}
        validation: {values: 25, swaps: 25, negations: 25, citations: 4, yes-no: 10, inventions: 15, clean: 25, pleasantries: 30, refusals: 25,
          surveys: 8, paraphrases: 15, reworded: 12}
        test: {values: 27, swaps: 27, negations: 27, citations: 3, yes-no: 6, inventions: 10, clean: 16, pleasantries: 35, refusals: 35,
          surveys: 5, blanks: 3, paraphrases: 14, reworded: 6}
      per_source: {values: 6, swaps: 6, negations: 6, citations: 6, yes-no: 6, inventions: 6, clean: 3, pleasantries: 3, refusals: 3,
        reworded: 2}
      max_training_prompt_chars: 800
      per_llm:
        gpt2:
          train: {values: 40, swaps: 25, negations: 25, inventions: 30, clean: 25, pleasantries: 30, refusals: 20}
          validation: {values: 20, swaps: 10, negations: 10, inventions: 15, clean: 20, pleasantries: 20, refusals: 20}
          test: {}
        smollm2-135m: {test: {}}
        smollm2-360m:
          train: {values: 20, swaps: 18, negations: 18, yes-no: 5, inventions: 12, clean: 10, pleasantries: 14, refusals: 9, paraphrases: 8,
            reworded: 9}
          validation: {values: 6, swaps: 6, negations: 6, inventions: 4, clean: 8, pleasantries: 8, refusals: 6, paraphrases: 5}
          test: {}
        olmo-2-1b: {train: {}, validation: {}}
  xquad:
    kind: xquad
    path: null
    languages: [en, de, es, zh]
    passages: 2
    sample:
      sources:
        train: {en: 11}
        validation: {en: 4}
        test: {en: 14}
      per_source: {en: 8}
      max_prompt_bytes: 1500
      max_new_tokens: 40
      temperature: 0
      batch_size: 32
      per_llm:
        # It follows no instruction, but every LLM of the pool needs a sample.
        gpt2: {train: {en: 1}, validation: {}, test: {}}
        smollm2-135m: {test: {}}
        smollm2-360m: {train: {en: 7}, validation: {en: 2}, test: {}}
        olmo-2-1b: {train: {}, validation: {}}
  defacto:
    kind: defacto
    path: null
    sample:
      sources:
        train: {summary: 80}
        validation: {summary: 30}
        test: {summary: 56}
      max_training_prompt_chars: 1400
      per_llm:
        gpt2: {test: {}}
        smollm2-135m: {test: {}}
        smollm2-360m: {train: {summary: 35}, validation: {summary: 10}, test: {}}
        olmo-2-1b: {train: {}, validation: {}}
  qa-feedback:
    kind: qa-feedback
    path: null
    sample:
      sources:
        train: {answer: 30}
        validation: {answer: 12}
        test: {answer: 28}
      max_training_prompt_chars: 2600
      per_llm:
        gpt2: {test: {}}
        smollm2-135m: {test: {}}
        smollm2-360m: {train: {answer: 8}, validation: {}, test: {}}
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
        train: {QA: 60, Summary: 35}
        validation: {QA: 15, Summary: 15}
        test: {QA: 18, Summary: 12, Data2txt: 5}
      max_training_prompt_chars: 2200
      per_llm:
        gpt2: {train: {QA: 25, Summary: 15}, test: {}}
        smollm2-135m: {test: {}}
        smollm2-360m: {train: {QA: 10, Summary: 4}, validation: {QA: 4}, test: {}}
        olmo-2-1b: {train: {}, validation: {}}
network: {width: 16, token_width: 48, depth: 1}
training: {together: true, max_epochs: 1, signature_epochs: 4, text_epochs: 4, patience: 6, batch_size: 16, learning_rate: 0.004,
  weight_decay: 0.05, heads: 3, layers: 6, live_layers: 4, false_alarm_rate: 0.05,
  discounts: {yes-no: 0.2, QA: 0.5, Summary: 0.4, summary: 0.4}}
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
