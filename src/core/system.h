// What the operating system grants this process.
#ifndef OTADAPT_SYSTEM_H
#define OTADAPT_SYSTEM_H

int processor_count(void);
// The bytes that it could hope to use.
double memory_limit(void);

#endif
