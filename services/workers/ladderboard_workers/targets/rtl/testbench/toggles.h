// Counts the register bits that change, among those that the netlist marks as public.
#ifndef TOGGLES_H
#define TOGGLES_H

#include "verilated_syms.h"

#include <cstring>
#include <string>
#include <vector>

class Toggles {
  public:
    Toggles() {
        for (const auto &scope : *Verilated::scopeNameMap()) {
            if (!scope.second->varsp())
                continue;
            for (const auto &named : *scope.second->varsp()) {
                const auto *now = static_cast<const uint8_t *>(named.second.datap());
                const size_t bytes = named.second.totalSize();
                registers.push_back({std::string(scope.first) + "." + named.first, now,
                                     std::vector<uint8_t>(now, now + bytes), 0});
            }
        }
    }

    // Since the last call.
    uint32_t count() {
        uint32_t total = 0;
        for (Register &each : registers)
            total += each.toggled = update(each.before.data(), each.now, each.before.size());
        return total;
    }

    // The last count, with a line for each register that had a part in it.
    std::string by_register() const {
        std::string lines;
        for (const Register &each : registers) {
            if (each.toggled)
                lines += std::to_string(each.toggled) + " " + each.name + "\n";
        }
        return lines;
    }

  private:
    struct Register {
        std::string name;
        const uint8_t *now;
        std::vector<uint8_t> before;
        uint32_t toggled;
    };

    static uint32_t update(uint8_t *before, const uint8_t *now, size_t bytes) {
        if (!memcmp(before, now, bytes))
            return 0;
        uint32_t toggled = 0;
        size_t at = 0;
        for (uint64_t was, is; at + sizeof is <= bytes; at += sizeof is) {
            memcpy(&was, before + at, sizeof was), memcpy(&is, now + at, sizeof is);
            toggled += was == is ? 0 : __builtin_popcountll(was ^ is);
        }
        for (; at < bytes; at++)
            toggled += __builtin_popcount(before[at] ^ now[at]);
        memcpy(before, now, bytes);
        return toggled;
    }

    std::vector<Register> registers;
};

#endif
