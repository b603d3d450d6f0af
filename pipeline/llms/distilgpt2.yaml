model: distilbert/distilgpt2
revision: 2290a62682d06624634c1f46a6ad5be0f47f38aa
dtype: {cpu: float32, cuda: float32}
billions: 0.08
