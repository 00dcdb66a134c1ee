BIN := .venv/bin

.PHONY: demo test lint record

demo: .venv/installed
	$(BIN)/symbound check proofs/ --strict
	$(BIN)/symbound derive erm_excess --set c=1 --set m=10000 --set delta=0.05 --set Rhat=0.02
	$(BIN)/symbound verify scale_shift
	$(BIN)/symbound latex erm_excess -o notes.tex

# The first line only fills the cache that the test processes then share; a test judges the library.
test: .venv/installed
	SYMBOUND_CACHE=.symbound_cache $(BIN)/symbound check proofs/ --strict | tail -n 2
	$(BIN)/pytest -q -n 2 --dist worksteal

# After a change to the library, or to what its proofs use. A test compares it with a check.
record: .venv/installed
	$(BIN)/python -m symbound.api.check.recording

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml requirements.lock
	test -x $(BIN)/python || python3 -m venv .venv
	$(BIN)/python -m pip install --quiet -c requirements.lock -e ".[plot,cluster,editor,dev]"
	touch $@
