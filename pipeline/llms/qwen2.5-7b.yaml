model: Qwen/Qwen2.5-7B-Instruct
revision: main
dtype: {cpu: bfloat16, cuda: bfloat16}
billions: 7.6
