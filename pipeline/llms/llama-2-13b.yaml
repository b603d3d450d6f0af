model: meta-llama/Llama-2-13b-chat-hf
revision: main
dtype: {cpu: bfloat16, cuda: float16}
billions: 13
