model: Qwen/Qwen2.5-3B-Instruct
revision: main
dtype: {cpu: bfloat16, cuda: bfloat16}
billions: 3.1
