/* What a test sets and reads in the double of the CUDA driver. */
#ifndef DRIVER_DOUBLE_H
#define DRIVER_DOUBLE_H

typedef struct DriverDouble {
    long calls, failing_call; /* counting from 1 */
    int keeps_failing;
    unsigned failure;
    int throws;  /* a launch of a kernel without parameters leaves an exception */
    int held;    /* resources, but for those whose release was made to fail */
    int depth;   /* of the stack of contexts */
    int misuses; /* releases of what was not held */
    unsigned capture_mode;
    unsigned long long other_gpu_s; /* the address of an int */
    int has_peer_access;
} DriverDouble;

#endif
