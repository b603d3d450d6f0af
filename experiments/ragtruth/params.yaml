# Six LLMs on RAGTruth. Run it with `make table-ragtruth`.
holdout: all
pool: [distilgpt2, gpt2, pythia-160m, smollm2-135m, smollm2-360m, smollm2-1.7b]
leave_out: llm
datasets: [ragtruth]
release: []
monitors: [lemon-signature, lemon, lemon-per-head, charm]
baselines: [prob, position, text-only, lookback, lookback-align, hidden-state, lookback-supervised, attn-sys]
seeds: {lemon-signature: 3}
labelled: [8, 32, 128, 400]
seed: 0
data:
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
    sample:
      sources:
        train: {QA: 280, Summary: 180}
        validation: {QA: 15, Summary: 15}
        test: {QA: 120, Summary: 100, Data2txt: 16}
      per_llm:
        smollm2-360m:
          train: {QA: 110, Summary: 75}
        smollm2-1.7b:
          train: {QA: 10, Summary: 6}
          validation: {QA: 3, Summary: 1}
          test: {QA: 18, Summary: 16, Data2txt: 3}
      max_training_prompt_chars: 3000
network: {width: 16, token_width: 48, depth: 1}
training: {max_epochs: 2, signature_epochs: 4, patience: 2, batch_size: 8, learning_rate: 0.003, weight_decay: 0.05,
  heads: 3, layers: 8, live_layers: 4, false_alarm_rate: 0.1}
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
