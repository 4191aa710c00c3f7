SEEDS ?= 100
FIRST_SEED ?= 1
TABLE_ROWS ?= 10000000
PAGE_FUZZ_TIME ?= 30s

.PHONY: measure-explaining fuzz-page bench-rows

measure-explaining: ## Count how often explain_change finds a planted cause (SEEDS=100 FIRST_SEED=1)
	go test -count 1 -timeout 1h -v -run '^TestPlantedCauses$$' ./shared/tools -seeds $(SEEDS) -first-seed $(FIRST_SEED) | grep -vE '^ *(=== |--- PASS)'

fuzz-page: ## Fuzz page contexts and tools' arguments
	go test -run '^$$' -fuzz '^FuzzPage$$' -fuzztime $(PAGE_FUZZ_TIME) ./shared/page
	go test -run '^$$' -fuzz '^FuzzPlan$$' -fuzztime $(PAGE_FUZZ_TIME) ./shared/tools

bench-rows: ## Time each tool on a large SQLite table (TABLE_ROWS=10000000)
	go test -timeout 1h -run '^$$' -bench '^BenchmarkManyRows$$' -benchtime 1x -benchmem ./shared/tools -table-rows $(TABLE_ROWS)
