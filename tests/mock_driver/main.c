/* The tests on the mock. They start with no disk cache, which its cubins must never reach. */
#include <stdlib.h>

#include "mock_driver/check.h"

int main(void) {
    static const char *const settings[] = {"IXVIEW_CACHE_DIR", "XDG_CACHE_HOME", "HOME",
                                           "IXVIEW_CACHE_MB",  "IXVIEW_NVRTC",   "IXVIEW_CC",
                                           "IXVIEW_PATH",      "IXVIEW_LOG",     "IXVIEW_TRAP"};
    for (size_t k = 0; k < sizeof settings / sizeof *settings; k++)
        unsetenv(settings[k]);
    return run_tests();
}
