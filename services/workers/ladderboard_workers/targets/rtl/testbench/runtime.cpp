// Verilator's own library, which is the same for every design and so is compiled once.
#include "verilated.cpp"
#include "verilated_vcd_c.cpp"
#if VERILATOR_VERSION_INTEGER >= 5000000
#include "verilated_threads.cpp"
#endif
