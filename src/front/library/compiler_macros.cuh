// What nvcc says of itself and of the host's compiler. A source that compiles only without these is
// read again without them; see translate.c.

#define __cplusplus 201703L
#define __NVCC__ 1
#define __GNUC__ 12
#define __GNUC_MINOR__ 2
#define __GNUC_PATCHLEVEL__ 0
#define __GNUG__ 12
#define __x86_64__ 1
#define __x86_64 1
#define __amd64__ 1
#define __amd64 1
#define __aarch64__ 1
