model: EleutherAI/pythia-160m
revision: 50f5173d932e8e61f858120bcb800b97af589f46
dtype: {cpu: float32, cuda: float32}
billions: 0.16
