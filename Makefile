# A short front for CMake. Plain `make` installs nothing; the other targets say what they install.
BUILD ?= build
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
RANKS ?= 4
SRC ?= examples/busiest_hour.c

# Pass PYTHON=... to use an interpreter that has requirements/test.txt already.
OWN_PYTHON := .python/bin/python
PYTHON ?= $(OWN_PYTHON)
# And NPU_PYTHON=... to use one that has PyTorch's CPU build and the torch-npu wheel.
OWN_NPU_PYTHON := $(CURDIR)/.python-npu/bin/python
export NPU_PYTHON ?= $(OWN_NPU_PYTHON)

export FOOTHILL_TOOLKIT := $(if $(filter /%,$(BUILD)),,$(CURDIR)/)$(BUILD)/toolkit
export SRC
MAKEFLAGS += --no-print-directory

# Not for nvcc: the tests read files that it leaves behind.
ifneq ($(shell command -v ccache),)
export CMAKE_C_COMPILER_LAUNCHER ?= ccache
export CMAKE_CXX_COMPILER_LAUNCHER ?= ccache
endif

# $(call build,DIRECTORY,CMAKE OPTIONS), and the same for the other two
configure = cmake -S . -B "$(1)" --log-level=WARNING -DCMAKE_RULE_MESSAGES=ON -DCMAKE_TARGET_MESSAGES=OFF \
	$(CMAKE_FLAGS) $(2) >/dev/null
build = $(call configure,$(1),$(2)) && scripts/with-progress "Building $(1)" cmake --build "$(1)" -j $(JOBS)
c_tests = $(call build,$(1),-DFOOTHILL_TESTS=ON -DFOOTHILL_SIMULATED_GPU=ON $(2)) && cd "$(1)" && \
	ctest --output-on-failure -j $(JOBS) $(CTEST_FLAGS)

# llama-cpp-python leaves its CANN library out of the folder that it loads from.
with_llama = LD_LIBRARY_PATH="$$FOOTHILL_TOOLKIT/lib64:$$(echo $(CURDIR)/.python-llama/lib/*/site-packages/lib)" \
	PYTHONPATH=examples .python-llama/bin/python

with_vllm = bash -c 'source "$$FOOTHILL_TOOLKIT/set_env.sh" && PYTHONPATH=$$PYTHONPATH:examples exec "$$@"' - \
	.python-vllm/bin/python

# Each worker holds PyTorch, so memory limits their number.
pytest = $(PYTHON) -m pytest --numprocesses $(JOBS) --maxprocesses 8 --dist worksteal
chosen_tests = $(FAMILY:%=tests/conformance/ops/%) $(value ARGS)
# Tests run side by side, where a thread that spins takes the core from the one it waits for.
test-c test-conformance test-pytorch test-checked test-sanitizers test-arm: export OMP_WAIT_POLICY ?= passive

.PHONY: all run pytorch distributed llama vllm gpt2 package wheel test test-all test-c test-conformance test-pytorch test-checked test-package test-releases test-vllm test-sanitizers test-arm test-gpu judge stress prove-math bench bench-hccl bench-llama bench-vllm lint python python-npu python-llama python-vllm clean
.NOTPARALLEL:

all:
	@$(call build,$(BUILD))
	@echo "The toolkit is in $(BUILD)/toolkit." >&2

run: $(if $(findstring .py|,$(value SRC)|),python-npu)
	@scripts/install-packages build math collectives
	@$(call build,$(BUILD)) >&2
	@scripts/run-program "$$SRC" $(value ARGS)

pytorch:
	@$(MAKE) run SRC=examples/on_npu.py

distributed: python-npu
	@$(call build,$(BUILD)) >&2
	@bash -c 'source "$$FOOTHILL_TOOLKIT/set_env.sh" && FOOTHILL_CPU_DEVICES=$(RANKS) \
		"$$NPU_PYTHON" -m torch.distributed.run --standalone --local-addr 127.0.0.1 --nproc-per-node $(RANKS) \
		examples/distributed.py'

judge:
	@$(MAKE) run SRC=tests/pytorch/opinfo/main.py

llama: python-llama
	@$(with_llama) examples/llama.py $(value ARGS)

vllm: python-vllm
	@$(with_vllm) examples/chat_with_vllm.py $(value ARGS)

gpt2: python
	@$(call build,$(BUILD)) >&2
	@$(PYTHON) examples/gpt2.py $(value ARGS)

package:
	@scripts/install-packages build collectives package
	@$(call build,$(BUILD))
	@cpack --config "$(BUILD)/CPackConfig.cmake"

wheel: python
	@scripts/install-packages package
	@CMAKE_ARGS="$(CMAKE_FLAGS)" scripts/build-wheel "$(PYTHON)" "$(BUILD)/packages"

# The first list shares one build directory, and the second has its own.
test:
	@scripts/install-packages build math collectives test sanitizers arm package
	@scripts/run-stages "test-c test-conformance test-checked test-pytorch test-package" \
		"python python-npu test-sanitizers test-arm"

test-all:
	@$(MAKE) lint test MATRIX=1

test-package: python python-npu package wheel
	$(pytest) tests/package $(value ARGS)

# Each release of torch-npu gets an environment of its own, of about a gigabyte.
test-releases: python
	@$(call build,$(BUILD))
	@scripts/test-releases "$(PYTHON)" $(value ARGS)

test-vllm: python-vllm
	$(with_vllm) -m pytest tests/serving $(value ARGS)

test-c:
	@scripts/install-packages build math collectives test
	@$(call c_tests,$(BUILD))

test-conformance: python
	@$(call build,$(BUILD),-DFOOTHILL_SIMULATED_GPU=ON -DFOOTHILL_CUDA=ON)
	$(pytest) $(chosen_tests)
	FOOTHILL_BACKEND=cuda FOOTHILL_TOOLKIT="$$FOOTHILL_TOOLKIT/../simulated/toolkit" $(pytest) $(chosen_tests)

test-pytorch: python python-npu
	@$(call build,$(BUILD))
	$(pytest) tests/pytorch $(value ARGS)

# The tests of results, under the checker. Some have a bad index or value on purpose.
test-checked: python
	@$(call build,$(BUILD))
	"$$FOOTHILL_TOOLKIT/bin/foothill" check --suppress index-out-of-range,invalid-data,fill-value,refused-call \
		$(pytest) -m results $(chosen_tests)

# Installs nothing, and uses the machine's own Python unless PYTHON is given.
test-gpu:
	@$(call build,$(BUILD)/gpu,-DFOOTHILL_CUDA=ON -DFOOTHILL_TESTS=back-end -DFOOTHILL_BENCH=ON)
	@scripts/test-gpu "$(BUILD)/gpu" "$(if $(filter file,$(origin PYTHON)),python3,$(PYTHON))"

# With clang, because libgomp raises false races and libomp does not.
clang := -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++
sanitized = $(clang) -DCMAKE_C_FLAGS_RELEASE=-O1 -DFOOTHILL_SANITIZE="$(1)"
test-sanitizers:
	@scripts/install-packages build math collectives test sanitizers
	@$(call c_tests,$(BUILD)/asan,$(call sanitized,address;undefined))
	@$(call c_tests,$(BUILD)/tsan,$(call sanitized,thread))

test-arm:
	@scripts/install-packages build arm
	@$(call c_tests,$(BUILD)/arm,-DCMAKE_TOOLCHAIN_FILE="$(CURDIR)/cmake/aarch64.cmake" \
		-DFOOTHILL_TESTS=kernels -DFOOTHILL_SIMULATED_GPU=OFF)

# As in `make test`, but longer and with any seed.
stress: export STRESS_ROUNDS ?= 20
stress: python
	@$(MAKE) test-c test-sanitizers CTEST_FLAGS='-R "stress|arguments|task_groups"'
	$(pytest) tests/conformance/test_load.py

prove-math:
	@$(call configure,$(BUILD),-DFOOTHILL_TESTS=ON) && cmake --build "$(BUILD)" -j $(JOBS) -t prove_math && "$(BUILD)/tests/c/prove_math" $(value ARGS)

bench: python python-npu
	@$(call build,$(BUILD),-DFOOTHILL_BENCH=ON)
	@PYTHONPATH=python:examples $(PYTHON) -m bench $(value ARGS)
	@$(if $(value ARGS),,$(MAKE) bench-hccl bench-llama bench-vllm)

bench-hccl: python
	@scripts/install-packages peers
	@$(call build,$(BUILD))
	@folder=$$(mktemp -d) && trap 'rm -r "$$folder"' EXIT && \
		PYTHONPATH=python FOOTHILL_CPU_DEVICES=2 HCCL_SOCKET_IFNAME=lo GLOO_SOCKET_IFNAME=lo \
		mpirun --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl self,vader -np 2 \
		$(PYTHON) -W ignore -m bench.collectives "$$folder"

bench-llama: python-llama
	@$(with_llama) -m bench.llama $(value ARGS)

bench-vllm: python-vllm
	@$(call build,$(BUILD),-DFOOTHILL_BENCH=ON)
	@$(with_vllm) -m bench.serving $(value ARGS)

# As a debug build, so that the analyser sees the assertions and learns from them.
lint: python
	@scripts/install-packages build collectives test sanitizers arm lint
	@$(call configure,$(BUILD)/lint,$(clang) -DCMAKE_BUILD_TYPE=Debug -DFOOTHILL_TESTS=ON -DFOOTHILL_BENCH=ON \
		-DFOOTHILL_CUDA=OFF -DFOOTHILL_SIMULATED_GPU=ON)
	@scripts/lint "$(BUILD)/lint" "$(PYTHON)"

python:
	@scripts/install-packages build math collectives
	@[ "$(PYTHON)" != $(OWN_PYTHON) ] || scripts/install-python

python-npu:
	@scripts/install-packages build math collectives
	@[ "$(NPU_PYTHON)" != "$(OWN_NPU_PYTHON)" ] || scripts/install-python npu

python-llama:
	@scripts/install-packages build math collectives
	@$(call build,$(BUILD)) >&2
	@JOBS=$(JOBS) scripts/install-llama

python-vllm:
	@scripts/install-packages build math collectives
	@$(call build,$(BUILD)) >&2
	@scripts/install-vllm

clean:
	rm -rf "$(BUILD)"
