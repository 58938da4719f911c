// A program, with the machine that it runs on and the workload that it is judged against.
#ifndef VLIW_JUDGE_KERNEL_H
#define VLIW_JUDGE_KERNEL_H

#include "isa/program.h"
#include "judge/workloads/workload.h"

typedef struct {
    Program program;
    Machine machine;
    Workload *workload;
} Kernel;

static inline void kernel_free(Kernel *kernel) {
    program_free(&kernel->program);
    workload_free(kernel->workload);
    kernel->workload = NULL;
}

#endif
