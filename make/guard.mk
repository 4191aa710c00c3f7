SQLGLOT_VERSION := 30.35.0
SQLGLOT := $(CACHE)/sqlglot-$(SQLGLOT_VERSION)
SQL_CORPUS := ../shared/data/sql-corpus.jsonl

.PHONY: bench-guard stress-guard
bench: bench-guard

ifeq ($(wildcard $(SQL_CORPUS)),)
bench-guard:
	@echo "bench-guard skipped: $(SQL_CORPUS) is absent"
else
bench-guard: $(SQLGLOT)/installed ## Time the SQL guard beside sqlglot on the corpus
	go test -run '^$$' -bench '^BenchmarkCorpus$$' -count 3 ./shared/sqlguard | \
	  $(SQLGLOT)/bin/python shared/sqlguard/peer/compare.py $(SQL_CORPUS)
endif

$(SQLGLOT)/installed:
	python3 -m venv $(SQLGLOT)
	$(SQLGLOT)/bin/pip install -q 'sqlglot[c]==$(SQLGLOT_VERSION)'
	touch $@

stress-guard: ## Try the SQL guard at length on real SQLite and PostgreSQL
	go test -v -run '^TestAcceptedStatements' ./shared/sqlguard -statements 50000
