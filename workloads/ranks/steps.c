// An MPI job whose ranks each run a kernel and then sum: `steps [late|kernel|die|hang RANK]` gives one rank a fault.
#include "../lines/spin.h"

#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { STEPS = 8, FAULTY_STEP = 5, KERNEL_STEPS = 1000000, VALUES = 1024 };

int main(int count, char **arguments) {
    MPI_Init(&count, &arguments);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const char *fault = count > 2 && strtol(arguments[2], NULL, 10) == rank ? arguments[1] : "";
    spin_open();
    spin_launch(1);
    spin_wait();
    MPI_Barrier(MPI_COMM_WORLD);
    double own[VALUES] = {rank};
    double sum[VALUES];
    for (int step = 0; step < STEPS; step++) {
        spin_launch(strcmp(fault, "kernel") == 0 ? 100 * KERNEL_STEPS : KERNEL_STEPS); // LAUNCH
        spin_wait();
        if (strcmp(fault, "late") == 0) {
            spin_compute(0.5); // LATE
        }
        if (step == FAULTY_STEP && strcmp(fault, "die") == 0) {
            // Long enough for the others to be waiting, even on a busy machine.
            sleep(3);
            raise(SIGKILL);
        }
        if (step == FAULTY_STEP && strcmp(fault, "hang") == 0) {
            sleep(600); // HANG
        }
        MPI_Allreduce(own, sum, VALUES, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); // SUM
    }
    if (rank == 0) {
        printf("sum %.0f\n", sum[0]);
    }
    MPI_Finalize();
    return 0;
}
