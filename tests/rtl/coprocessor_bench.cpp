// Runs one product for each line "k px py rnd" of 72-digit hexadecimal numbers, after a single
// reset from a random state. Answers each with a line of JSON: the result, and a trace that has
// [phase, opcode, cycles] for each instruction.
#include <cstdio>
#include <iostream>
#include <string>

#include "Vcoprocessor_probe.h"

constexpr int WORDS = 9;
constexpr int MOST_CYCLES = 2000000;

static bool scan(VlWide<WORDS> &port) {
    std::string hex;
    if (!(std::cin >> hex))
        return false;
    for (int i = 0; i < WORDS; i++)
        port[WORDS - 1 - i] = std::stoul(hex.substr(8 * i, 8), nullptr, 16);
    return true;
}

static void print(const char *name, const VlWide<WORDS> &port) {
    std::printf(", \"%s\": \"", name);
    for (int i = WORDS - 1; i >= 0; i--)
        std::printf("%08x", port[i]);
    std::printf("\"");
}

static void tick(Vcoprocessor_probe &design) {
    design.clk = 0;
    design.eval();
    design.clk = 1;
    design.eval();
}

int main(int argc, char **argv) {
    Verilated::commandArgs(argc, argv);
    Verilated::randReset(2);
    Vcoprocessor_probe design;
    design.start = 0;
    design.rst = 1;
    tick(design);
    design.rst = 0;

    while (scan(design.k) && scan(design.px) && scan(design.py) && scan(design.rnd)) {
        design.start = 1;
        tick(design);
        design.start = 0;
        std::printf("{\"trace\": [");
        for (int cycles = 1, since = 0; !design.done; cycles++) {
            if (cycles > MOST_CYCLES)
                return 1;
            if (design.finish) {
                std::printf("%s[%d,%d,%d]", since ? "," : "", design.phase, design.opcode,
                            cycles - since);
                since = cycles;
            }
            tick(design);
        }
        std::printf("]");
        print("qx", design.qx);
        print("qy", design.qy);
        std::printf("}\n");
    }
}
