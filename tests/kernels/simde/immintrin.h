/* Stands in for the compiler's header, so that the AVX-512 kernel compiles for any CPU. */
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>
