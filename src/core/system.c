#define _GNU_SOURCE // NOLINT: the C library's own switch for processor affinity
#include "system.h"

#ifdef _WIN32
#include <windows.h>

int processor_count(void) {
  SYSTEM_INFO system;
  GetSystemInfo(&system);
  return (int)system.dwNumberOfProcessors;
}

double memory_limit(void) {
  MEMORYSTATUSEX memory = {.dwLength = sizeof memory};
  GlobalMemoryStatusEx(&memory);
  return (double)memory.ullTotalPhys;
}

#else
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include "host.h"

int processor_count(void) {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
    return CPU_COUNT(&allowed);
  }
#endif
  return max_int(1, (int)sysconf(_SC_NPROCESSORS_ONLN));
}

double memory_limit(void) {
  struct rlimit address_space = {RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &address_space);
  return lesser((double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE),
                (double)address_space.rlim_cur);
}
#endif
