model: mistralai/Mistral-Nemo-Instruct-2407
revision: main
dtype: {cpu: bfloat16, cuda: bfloat16}
billions: 12
