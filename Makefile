.PHONY: setup demo test lint pytest bench accuracy check-engine reference
SHELL := bash
ENV := . scripts/env.sh &&
READY := .venv/ready

setup: $(READY)

$(READY): pyproject.toml $(wildcard scripts/setup.sh scripts/ros-wheels.txt src/*/package.xml \
		src/*/setup.py src/weld_msgs/*/* src/weld_bringup/*/*.*) src/weld_monitor/weld_monitor/app/graph.py
	scripts/setup.sh
	$(ENV) python -c "from weld_monitor.senses.bead import gauge; gauge.compiled_measure()"
	@touch $@

demo: setup
	@$(ENV) weld demo

test: lint pytest

lint: setup
	$(ENV) ruff check . && ruff format --check --quiet . && mypy && lint-imports

# A file's tests stay together, since they share costly fixtures.
pytest: setup
	$(ENV) pytest -q --numprocesses 2 --dist loadfile

bench: setup
	$(ENV) benchmarks/run.sh

accuracy: setup
	$(ENV) python benchmarks/accuracy.py

check-engine: setup
	scripts/engine/check.sh

reference: setup
	$(ENV) python scripts/reference.py > docs/reference.md
