model: openai-community/gpt2
revision: 607a30d783dfa663caf39e06633721c8d4cfcd7e
dtype: {cpu: float32, cuda: float32}
billions: 0.12
