/* From the type that a kernel's stub declares to the name that gj_get_kernel takes. */
#ifndef CC_NAMES_H
#define CC_NAMES_H

#include "include/gj_stubs.h"

#define TEXT_OF(...) #__VA_ARGS__
#define VALUE_OF(macro) TEXT_OF(macro)

/* Takes what the demangler gave, as "(anonymous namespace)::k<float,
 * 4u>(float*)::gj_cc_kernel_tag", and changes it in place. */
char *name_of_kernel(char *demangled);

#endif
