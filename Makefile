# make          builds the two libraries and the gpujit command, under build/
# make demo     runs a kernel and shows a caught exception
# make test     runs the suite on whichever device is present; ONLY=word picks tests by name
# make bench    measures gpujit beside its peers
# make install  takes PREFIX and DESTDIR
# make dist     packs gpujit.h, gpujit.c, the manual, and what CMake and make install need
# make lint     checks format, warnings, borders, clang-tidy, the scripts, and that gpujit.c is current

PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g
LDLIBS = -ldl -lpthread -lm
WARNINGS = -std=c99 -pedantic -Wall -Wextra
STRICT = $(WARNINGS) -Werror -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes -Wvla
OBJCOPY ?= objcopy
CUDA_HOME ?= /usr/local/cuda
CLANG_FORMAT ?= clang-format-14
CLANG_TIDY ?= clang-tidy-14

VERSION := $(shell sed -n 's/^.define GJ_VERSION "\(.*\)"/\1/p' gpujit.h)
# Structs may grow in any minor release, so each has its own name for the loader.
SONAME = libgpujit.so.$(basename $(VERSION))

found = $(sort $(shell find $(1) -name '$(2)'))
# The optional parts come last, so that no header is first included inside their #if.
SOURCES := $(foreach part,base program llvm ir device/cuda api formula front device/portable device/cpu device/opencl,$(call found,src/$(part),*.c))
SOURCES := $(filter-out src/ir/gradient/%,$(SOURCES)) $(filter src/ir/gradient/%,$(SOURCES)) src/parts.c
HEADERS := $(call found,src,*.h)
TEXTS := runtime_ptx.ll $(call found,src,*.ll) $(call found,src,*.cu*)
EMBEDDED = $(patsubst %,$(BUILD)/%.inc,$(basename $(notdir $(TEXTS))))
vpath %.ll $(dir $(TEXTS))
vpath %.cu $(dir $(TEXTS))
vpath %.cuh $(dir $(TEXTS))
TESTS = $(sort $(wildcard tests/*.c $(foreach part,front ir device api formula cli,tests/$(part)/*.c)))
BENCH = $(wildcard bench/*.c)
CLI = $(wildcard cli/*.c cli/cc/*.c)
RUNTIME = $(wildcard cli/cc/runtime/*.c) cli/cc/names.c cli/halves.c
CC_HEADERS = $(wildcard cli/cc/include/*)
PROGRAMS = $(wildcard examples/*.c)
KERNELS = $(wildcard tests/kernels/*.cu)

.PHONY: all install dist demo test bench fuzz lint borders format fresh kernels clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/libgpujit.a $(BUILD)/libgpujit.so $(BUILD)/gpujit $(BUILD)/gpujit-cc/lib64/runtime.a $(BUILD)/gpujit-cc/include/cuda.h

ROOT = $(DESTDIR)$(PREFIX)
# As python3.11/site-packages.
PYTHON_DIR ?= $(shell python3 -c 'import sysconfig; print(*sysconfig.get_path("purelib").split("/")[-2:], sep="/")' 2>/dev/null || echo python3/site-packages)
install: all
	install -d '$(ROOT)/bin' '$(ROOT)/include' '$(ROOT)/lib/pkgconfig'
	install -m 755 $(BUILD)/gpujit '$(ROOT)/bin'
	install -m 644 gpujit.h '$(ROOT)/include'
	install -m 644 $(BUILD)/libgpujit.a '$(ROOT)/lib'
	install -m 755 $(BUILD)/libgpujit.so '$(ROOT)/lib/$(SONAME)'
	ln -sf $(SONAME) '$(ROOT)/lib/libgpujit.so'
	{ echo 'prefix=$(PREFIX)' | sed 's/ /\\ /g'; sed 's/@VERSION@/$(VERSION)/' tools/gpujit.pc.in; } >$(BUILD)/gpujit.pc
	install -m 644 $(BUILD)/gpujit.pc '$(ROOT)/lib/pkgconfig'
	cp -R $(BUILD)/gpujit-cc '$(ROOT)/lib'
	ln -sf ../../../bin/gpujit '$(ROOT)/lib/gpujit-cc/bin/nvcc'
	chmod -R a+rX '$(ROOT)/lib/gpujit-cc'
	install -D -m 644 python/gpujit.py '$(ROOT)/lib/$(PYTHON_DIR)/gpujit.py'
	install -D -m 644 tools/gpujit-config.cmake '$(ROOT)/lib/cmake/gpujit/gpujit-config.cmake'
	sed 's/@VERSION@/$(VERSION)/' tools/gpujit-config-version.cmake.in >$(BUILD)/gpujit-config-version.cmake
	install -m 644 $(BUILD)/gpujit-config-version.cmake '$(ROOT)/lib/cmake/gpujit'

dist: gpujit.c
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/gpujit-$(VERSION).tar.gz --owner=0 --group=0 --transform 's,^,gpujit-$(VERSION)/,' \
		gpujit.h gpujit.c README.md CMakeLists.txt docs examples Makefile runtime_ptx.ll src cli python tools

demo: $(BUILD)/examples/demo
	@tools/with-llvm.sh $<

# The tests are built while gpujit.c is.
test: gpujit.c
	@$(MAKE) -s $(if $(filter -j%,$(MAKEFLAGS)),,-j$$(nproc)) $(BUILD)/suite all $(PROGRAMS:%.c=$(BUILD)/%)
	@tools/with-llvm.sh $(BUILD)/suite $(ONLY)

bench: $(BUILD)/bench all
	@tools/with-llvm.sh $< $(ONLY)

$(BUILD)/%.inc: %.ll tools/embed.sh
	@mkdir -p $(@D)
	@tools/embed.sh $< >$@

$(BUILD)/%.inc: %.cu tools/embed.sh
	@mkdir -p $(@D)
	@tools/embed.sh $< >$@

$(BUILD)/%.inc: %.cuh tools/embed.sh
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
	$(CC) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -fPIC -c $< -o $@

$(BUILD)/libgpujit.a: $(BUILD)/gpujit.o
	$(AR) rcs $@ $^

# Threads may outlive a dlclose, and run our code as they end.
$(BUILD)/libgpujit.so: $(BUILD)/gpujit.o
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME),-z,nodelete $^ -o $@ -ldl -lpthread

$(BUILD)/gpujit: $(CLI) $(wildcard cli/*.h cli/cc/*.h) $(BUILD)/gpujit.o
	$(CC) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -I. $(filter-out %.h,$^) -o $@ $(LDLIBS)

# What `gpujit cc` links into a program. Its own names are made local, so that none meets the program's.
$(BUILD)/cc-runtime.o: $(RUNTIME) cli/cc/runtime/runtime.h $(CC_HEADERS) gpujit.h
	@mkdir -p $(@D)
	$(CC) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -I. -fPIC -fvisibility=hidden -r -nostdlib $(RUNTIME) -o $@
	$(OBJCOPY) --localize-hidden $@

# The folder is laid out as a toolkit is, for Makefiles that look into one. libcudart.a is a script for the linker.
$(BUILD)/gpujit-cc/lib64/runtime.a: $(BUILD)/cc-runtime.o $(BUILD)/gpujit.o
	@mkdir -p $(@D) $(@D)/../bin
	$(AR) rcs $@ $^
	$(OBJCOPY) --strip-debug $@
	echo 'INPUT(-l:runtime.a -lstdc++ $(LDLIBS))' | tee $(@D)/libcudart_static.a $(@D)/libcuda.a >$(@D)/libcudart.a
	ln -sf ../../gpujit $(@D)/../bin/nvcc

$(BUILD)/gpujit-cc/include/cuda.h: $(CC_HEADERS) tools/cc-headers.sh src/front/library/cuda_macros.cuh src/front/library/complex.cuh
	tools/cc-headers.sh $(@D)

$(BUILD)/tests/%.o: tests/%.c $(wildcard tests/*.h tests/*/*.h) gpujit.h
	@mkdir -p $(@D)
	@$(CC) -std=gnu99 -Wall -Wextra -ffp-contract=off $(CFLAGS) -O1 -c $< -o $@

# tests/rationing.c stands between gpujit and these, to make them fail.
WRAPPED = malloc calloc realloc posix_memalign free mmap munmap fmemopen pthread_create
$(BUILD)/suite: $(TESTS:%.c=$(BUILD)/%.o) $(BUILD)/gpujit.o
	@$(CC) $(CFLAGS) $^ $(WRAPPED:%=-Wl,--wrap=%) -o $@ $(LDLIBS)

$(BUILD)/bench: $(BENCH) bench/bench.h $(BUILD)/gpujit.o
	$(CC) -std=gnu99 -Wall -Wextra -O3 -march=native $(filter-out %.h,$^) -o $@ $(LDLIBS)

$(BUILD)/examples/%: examples/%.c $(BUILD)/gpujit.o
	@mkdir -p $(@D)
	@$(CC) $(WARNINGS) $(CFLAGS) -I. $^ -o $@ $(LDLIBS)

FUZZ_SECONDS ?= 1200
fuzz: gpujit.c
	mkdir -p $(BUILD)/corpus
	clang -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all tests/fuzz/front.c -o $(BUILD)/fuzz
	cd $(BUILD) && ./fuzz -max_total_time=$(FUZZ_SECONDS) -max_len=3000 corpus $(CURDIR)/tests/front/cases $(CURDIR)/tests/front/sources $(CURDIR)/tests/kernels

# The IR is kept beside its source, so that only changing a test kernel needs clang 15.
CLANG_CUDA = clang-15 -x cuda --cuda-device-only --cuda-gpu-arch=sm_80 -nocudainc -nocudalib \
	--cuda-path=none -Xclang -target-feature -Xclang +ptx70 -include tests/kernels/shim.h -O2 \
	-gline-tables-only -fno-discard-value-names -fno-ident -fdebug-compilation-dir=. -emit-llvm \
	-fdebug-prefix-map=$$(clang-15 -print-resource-dir)=clang
kernels:
	for kernel in $(KERNELS:.cu=); do $(CLANG_CUDA) -S $$kernel.cu -o $$kernel.ll || exit; done
	$(CLANG_CUDA) -c tests/kernels/names.cu -o tests/kernels/names.bc
	$(subst -include tests/kernels/shim.h -O2,-O1 -Xclang -disable-llvm-passes,$(CLANG_CUDA)) \
		-S examples/template.cu -o examples/template.ll

TIDIED = $(SOURCES) $(sort $(CLI) $(RUNTIME)) $(TESTS) $(BENCH) $(PROGRAMS) $(wildcard tests/doubles/*.c) examples/mpi/solver.c \
	$(if $(wildcard $(CUDA_HOME)/include/cublas_v2.h),examples/cuda/application.c)
FORMATTED = gpujit.h $(sort $(TIDIED) $(HEADERS) $(CC_HEADERS) $(wildcard cli/*.h cli/cc/*.h cli/cc/runtime/*.h tests/*.h tests/front/*.h tests/ir/*.h tests/ir/*.cpp tests/doubles/* tests/headers/* \
	tests/fuzz/* bench/*.h examples/cuda/*.c))
format:
	$(CLANG_FORMAT) -i $(FORMATTED)

lint: fresh borders $(patsubst %,$(BUILD)/lint/%.ok,$(TIDIED))
	@$(CLANG_FORMAT) --dry-run --Werror $(FORMATTED)
	gcc $(STRICT) -O2 -c gpujit.c -o /dev/null
	gcc $(STRICT) -DGJ_WITHOUT_FRONT -DGJ_WITHOUT_CPU -DGJ_WITHOUT_OPENCL -DGJ_WITHOUT_GRADIENT -c gpujit.c -o /dev/null
	clang $(STRICT) -Wcomma -fsyntax-only gpujit.c
	gcc $(STRICT) -I. -fsyntax-only $(sort $(CLI) $(RUNTIME))
	shellcheck tools/*.sh bench/*.sh .ci/*
	flake8 --max-line-length 120 examples bench python tests/python
	mypy --strict --cache-dir $(BUILD)/mypy --ignore-missing-imports examples bench python

ISO_HEADERS = errno|fenv|float|inttypes|limits|setjmp|stdarg|stdlib|string
borders: $(SOURCES:%.c=$(BUILD)/apart/%.o)
	@find $(BUILD)/apart -name '*.o' | grep -vxF $(^:%=-e %) | xargs rm -f
	@tools/borders.sh $(BUILD)/apart
	@! grep -rn '^#include <' src --exclude-dir=os | grep -Ev '<($(ISO_HEADERS)).h>'
	@! grep -rn 'check\.h"' src/device
	@! grep -oh '^#define \w*' src/front/library/*.cuh | sort | uniq -d | grep .

$(BUILD)/apart/%.o: %.c $(HEADERS) $(EMBEDDED) gpujit.h
	@mkdir -p $(@D)
	@$(CC) $(STRICT) -I$(BUILD) -c $< -o $@

# The analyser gets a tenth of its usual budget for each function, which keeps CI short.
$(BUILD)/lint/%.ok: % $(HEADERS) $(EMBEDDED) $(wildcard tests/*.h tests/*/*.h) gpujit.h .clang-tidy
	@mkdir -p $(@D)
	@$(CLANG_TIDY) --quiet $< -- -std=gnu99 -Wall -Wextra -I. -I$(BUILD) \
		-Xclang -analyzer-config -Xclang max-nodes=20000 \
		-isystem $(CUDA_HOME)/include $$(pkg-config --cflags mpi-c | sed 's/-I/-isystem /g') >$@ 2>&1 || { cat $@; exit 1; }

clean:
	rm -rf $(BUILD)
