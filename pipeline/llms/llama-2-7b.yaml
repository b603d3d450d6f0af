model: meta-llama/Llama-2-7b-chat-hf
revision: main
dtype: {cpu: bfloat16, cuda: float16}
billions: 6.7
