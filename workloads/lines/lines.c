// Launches on one line, computes on a second and waits on a third. Prints its own times for the last two.
#include "spin.h"

#include <stdio.h>

int main(void) {
    spin_open();
    double computed = 0;
    double waited = 0;
    for (int round = 0; round < 3; round++) {
        spin_launch(400000000); // LAUNCH
        double start = spin_clock();
        spin_compute(0.2); // COMPUTE
        double middle = spin_clock();
        spin_wait(); // WAIT
        waited += spin_clock() - middle;
        computed += middle - start;
    }
    printf("%f %f\n", computed, waited);
    return 0;
}
