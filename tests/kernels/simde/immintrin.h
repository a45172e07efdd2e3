/* Stands in for the compiler's header, so that the AVX-512 kernel compiles for any CPU. */
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

/* Debian 12's SIMDe lacks this one. */
#ifndef _mm512_cmpeq_epi16_mask
#define _mm512_cmpeq_epi16_mask(a, b)                                                              \
    (simde_mm512_cmple_epi16_mask(a, b) & simde_mm512_cmpge_epi16_mask(a, b))
#endif
