/* The loops for any processor, and the choice among the builds. */
#define TABLE loops_portable
#define TARGET
#include "cpu/loops_template.h"

#include "base/os.h"

const Loops *loops_select(void) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2") && !os_switch("IXVIEW_PORTABLE"))
        return &loops_avx2;
#endif
    return &loops_portable;
}
