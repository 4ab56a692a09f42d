/* What a test can set and see in the double of OpenCL. */
#ifndef OPENCL_DOUBLE_H
#define OPENCL_DOUBLE_H

typedef struct OpenClDouble {
    unsigned kinds_of_svm; /* that are not hidden: 1 for coarse grain, 2 for fine */
    int lacks_doubles, poses_as_gpu, spoils_programs;
    long calls, failing_call; /* counting from 1 */
    long objects, texts;      /* that are not released; that were ever compiled */
} OpenClDouble;

#endif
