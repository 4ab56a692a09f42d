// These programs also pass under nvcc. Each prints only what is wrong, and then "done".
#pragma once
#include <stdio.h>

#define EXPECT(...) ((__VA_ARGS__) ? 0 : printf("%s:%d: %s\n", __FILE__, __LINE__, #__VA_ARGS__))
#define GIVES(code, ...) EXPECT((__VA_ARGS__) == code && cudaGetLastError() == code)
#define OK(...) GIVES(cudaSuccess, __VA_ARGS__)
