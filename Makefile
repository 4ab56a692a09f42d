# make demo   runs a kernel and shows a caught exception
# make test   runs the suite on whichever device is present; ONLY=word picks tests by name
# make bench  measures gpujit beside its peers
# make lint   checks format, warnings, clang-tidy, the scripts, and that gpujit.c is current

BUILD ?= build
CFLAGS ?= -O2 -g
LDLIBS = -ldl -lpthread -lm
WARNINGS = -std=c99 -pedantic -Wall -Wextra
STRICT = $(WARNINGS) -Werror -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes -Wvla
CLANG_FORMAT ?= clang-format-14
CLANG_TIDY ?= clang-tidy-14

SOURCES = $(foreach part,base front ir cuda cpu api,$(sort $(wildcard src/$(part)/*.c)))
HEADERS = $(wildcard src/*/*.h)
EMBEDDED = $(patsubst %.ll,$(BUILD)/%.inc,$(wildcard runtime_*.ll))
TESTS = $(sort $(wildcard tests/*.c))
BENCH = $(wildcard bench/*.c)
PROGRAMS = $(wildcard examples/*.c)
KERNELS = $(wildcard tests/kernels/*.cu)

.PHONY: all demo test bench fuzz lint format fresh kernels clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/gpujit.o

demo: $(BUILD)/examples/demo
	@tools/with-llvm.sh $<

test: $(BUILD)/suite $(PROGRAMS:%.c=$(BUILD)/%)
	@tools/with-llvm.sh $< $(ONLY)

bench: $(BUILD)/bench
	@tools/with-llvm.sh $< $(ONLY)

$(BUILD)/%.inc: %.ll tools/embed.sh
	@mkdir -p $(@D)
	@tools/embed.sh $< >$@

$(BUILD)/amalgamation.c: $(SOURCES) $(HEADERS) $(EMBEDDED) gpujit.h tools/amalgamate.sh
	@tools/amalgamate.sh $(BUILD) $(SOURCES) >$@

gpujit.c: $(BUILD)/amalgamation.c
	@cmp -s $< $@ || cp $< $@

fresh: $(BUILD)/amalgamation.c
	@cmp -s $< gpujit.c || { echo "gpujit.c is stale: run make gpujit.c"; exit 1; }

$(BUILD)/gpujit.o: gpujit.c gpujit.h
	@mkdir -p $(@D)
	$(CC) $(WARNINGS) $(CFLAGS) -c $< -o $@

$(BUILD)/tests/%.o: tests/%.c $(wildcard tests/*.h) gpujit.h
	@mkdir -p $(@D)
	@$(CC) -std=gnu99 -Wall -Wextra -ffp-contract=off $(CFLAGS) -O1 -c $< -o $@

$(BUILD)/suite: $(TESTS:%.c=$(BUILD)/%.o) $(BUILD)/gpujit.o
	@$(CC) $(CFLAGS) $^ -o $@ $(LDLIBS)

$(BUILD)/bench: $(BENCH) bench/bench.h $(BUILD)/gpujit.o
	$(CC) -std=gnu99 -Wall -Wextra -O3 -march=native $(filter-out %.h,$^) -o $@ $(LDLIBS)

$(BUILD)/examples/%: examples/%.c $(BUILD)/gpujit.o
	@mkdir -p $(@D)
	$(CC) $(WARNINGS) $(CFLAGS) -I. $^ -o $@ $(LDLIBS)

FUZZ_SECONDS ?= 1200
fuzz: gpujit.c
	mkdir -p $(BUILD)/corpus
	clang -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all tests/fuzz/front.c -o $(BUILD)/fuzz
	cd $(BUILD) && ./fuzz -max_total_time=$(FUZZ_SECONDS) -max_len=3000 corpus $(CURDIR)/tests/c $(CURDIR)/tests/kernels

# The IR is kept beside its source, so that only changing a test kernel needs clang 15.
CLANG_CUDA = clang-15 -x cuda --cuda-device-only --cuda-gpu-arch=sm_80 -nocudainc -nocudalib \
	--cuda-path=none -Xclang -target-feature -Xclang +ptx70 -include tests/kernels/shim.h -O2 \
	-gline-tables-only -fno-discard-value-names -fno-ident -fdebug-compilation-dir=. -emit-llvm \
	-fdebug-prefix-map=$$(clang-15 -print-resource-dir)=clang
kernels:
	for kernel in $(KERNELS:.cu=); do $(CLANG_CUDA) -S $$kernel.cu -o $$kernel.ll || exit; done
	$(CLANG_CUDA) -c tests/kernels/names.cu -o tests/kernels/names.bc

FORMATTED = gpujit.h $(SOURCES) $(HEADERS) $(TESTS) $(BENCH) $(PROGRAMS) $(wildcard tests/*.h tests/headers/* tests/fuzz/* bench/*.h)
format:
	$(CLANG_FORMAT) -i $(FORMATTED)

lint: fresh $(patsubst %,$(BUILD)/lint/%.ok,$(SOURCES) $(TESTS) $(BENCH) $(PROGRAMS))
	@$(CLANG_FORMAT) --dry-run --Werror $(FORMATTED)
	gcc $(STRICT) -O2 -c gpujit.c -o /dev/null
	clang $(STRICT) -fsyntax-only gpujit.c
	shellcheck tools/*.sh bench/*.sh .ci/run

# This also shows that each source file compiles alone.
$(BUILD)/lint/%.ok: % $(HEADERS) $(EMBEDDED) $(wildcard tests/*.h) gpujit.h .clang-tidy
	@mkdir -p $(@D)
	@$(CLANG_TIDY) --quiet $< -- -std=gnu99 -Wall -Wextra -I. -I$(BUILD) >$@ 2>&1 || { cat $@; exit 1; }

clean:
	rm -rf $(BUILD)
