NVCC = nvcc
FLAGS = -O2 -g -arch=sm_80 -gencode arch=compute_90,code=sm_90 -I.. -Xcompiler -DSCALE=3,-Wall,-Wextra,-Werror

program: main.o kernels.o other.o plain.o
	$(NVCC) $(FLAGS) -o $@ $^ -L. -lm -lcudart

%.o: %.cu shared.cuh
	$(NVCC) $(FLAGS) -std=c++14 --use_fast_math -lineinfo -c $<

%.o: %.cpp
	$(NVCC) $(FLAGS) -c $< -o $@

%.o: %.c
	$(NVCC) $(FLAGS) -c $<
