model: mistralai/Mistral-7B-Instruct-v0.1
revision: main
dtype: {cpu: bfloat16, cuda: bfloat16}
billions: 7.2
