AIMOCK_PIN := shared/llm/providertests/testdata/aimock
AIMOCK := $(CACHE)/aimock/node_modules/.package-lock.json

.PHONY: test-models
test-go: $(AIMOCK)

test-models: $(AIMOCK) ## Test the model providers against the scripted model and aimock
	go test ./shared/llm/...

$(AIMOCK): $(AIMOCK_PIN)/package.json $(AIMOCK_PIN)/package-lock.json
	mkdir -p $(CACHE)/aimock
	cp $^ $(CACHE)/aimock
	npm ci --prefix $(CACHE)/aimock --include=dev --ignore-scripts

SMOLLM := $(CACHE)/smollm
SMOLLM_SOURCE := HuggingFaceTB/SmolLM2-1.7B-Instruct
LLAMA := $(CACHE)/llama/bin

.PHONY: run-model
# The build from conda-forge uses no AVX on x86. There, Q8_0 weights and an f32 cache need the least unpacking,
# and flash attention is several times slower than the plain kind.
run-model: $(SMOLLM)/model.gguf ## Serve a small open model with llama.cpp, for local/eval/smollm/loupe.yaml
	$(LLAMA)/llama-server --host 127.0.0.1 --port 8012 --model $< --ctx-size 8192 --parallel 1 --cache-ram 0 \
	  --flash-attn off --cache-type-k f32 --cache-type-v f32 --jinja --chat-template-file local/eval/smollm/template.jinja $(ARGS)

$(LLAMA)/llama-server:
	@command -v micromamba >/dev/null || { echo 'This needs micromamba: see https://mamba.readthedocs.io' >&2; exit 1; }
	micromamba create -q -y -p $(CACHE)/llama -c conda-forge 'llama.cpp=9222=cpu*'

$(SMOLLM)/model.gguf: | $(LLAMA)/llama-server
	python3 -m venv $(SMOLLM)/python
	$(SMOLLM)/python/bin/pip install -q gguf==0.19.0 huggingface_hub==2.9.0 ml_dtypes==0.7.0 safetensors==0.8.0
	HF_HUB_DISABLE_TELEMETRY=1 $(SMOLLM)/python/bin/hf download $(SMOLLM_SOURCE) \
	  config.json tokenizer.json tokenizer_config.json model.safetensors --local-dir $(SMOLLM)/weights
	$(SMOLLM)/python/bin/python local/eval/smollm/convert.py $(SMOLLM)/weights $(SMOLLM)/bf16.gguf
	$(LLAMA)/llama-quantize $(SMOLLM)/bf16.gguf $@.part Q8_0 2>&1 | tail -n 4
	rm -r $(SMOLLM)/weights $(SMOLLM)/bf16.gguf
	mv $@.part $@
