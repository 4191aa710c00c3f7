PLATFORMS := linux_amd64 linux_arm64 darwin_amd64 darwin_arm64

.PHONY: dist
dist: build $(PLATFORMS:%=dist/loupe_%.tar.gz) wheel ## Build the archives and the plugin's wheel in dist/
	cd dist && shasum -a 256 *.tar.gz *.whl > SHA256SUMS

dist/loupe_%.tar.gz: build
	@echo "Building $@; the first time takes a few minutes"
	rm -rf $(CACHE)/dist/$* && mkdir -p dist $(CACHE)/dist/$*/completions
	GOOS=$(word 1,$(subst _, ,$*)) GOARCH=$(word 2,$(subst _, ,$*)) CGO_ENABLED=0 \
	  go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)' -o $(CACHE)/dist/$*/loupe ./local/loupe
	for shell in bash zsh fish; do bin/loupe completion $$shell > $(CACHE)/dist/$*/completions/loupe.$$shell; done
	cp -R README.md CHANGELOG.md LICENSE docs $(CACHE)/dist/$*/ && rm -r $(CACHE)/dist/$*/docs/examples
	cd $(CACHE)/dist/$* && tar -czf $(CURDIR)/$@ *
