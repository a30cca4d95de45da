/* Each floating-point operation rounds once, as it does in the interpreter. */
#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#elif defined(__FP_FAST_FMA)
#pragma GCC optimize("fp-contract=off")
#endif

/* gcc follows the address of None into a branch that a test of its type rules out, and warns of what it reads there. */
#ifndef __clang__
#pragma GCC diagnostic ignored "-Warray-bounds"
#endif
