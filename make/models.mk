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
