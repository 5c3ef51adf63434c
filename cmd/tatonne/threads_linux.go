package main

// Unless CGO_ENABLED is 0, Go links the C library for name lookups, and starts its threads
// through it. glibc reserves 64 MiB of addresses for each thread's malloc and 8 MiB for its
// stack, which `ulimit -v` counts, and Go uses next to none of it. Only a constructor runs
// before the first threads start.

/*
#define _GNU_SOURCE
#include <malloc.h>
#include <pthread.h>

#ifdef __GLIBC__
__attribute__((constructor)) static void reserve_little(void) {
	mallopt(M_ARENA_MAX, 1);
	pthread_attr_t attr;
	if (pthread_attr_init(&attr) == 0 && pthread_attr_setstacksize(&attr, 1 << 20) == 0) {
		pthread_setattr_default_np(&attr);
	}
}
#endif
*/
import "C"
