// Drives a design through one operation after another, and counts its cycles.
//
// Usage: simulator REQUEST_FD REPLY_FD SEED [WAVEFORM]
//
// Registers and memories start with bits drawn from SEED, or with zeros if that is 0. simulator.py
// mirrors the two structures. Expected answers never come here.
#include "Vdesign.h"
#include "toggles.h"
#include "verilated_vcd_c.h"

#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <unistd.h>

namespace {

constexpr int BUS_WORDS = 18, PHASES = 16;
constexpr int RESET_CYCLES = 8, IDLE_CYCLES = 4;
constexpr uint64_t CYCLES_BETWEEN_LOOKS_AT_THE_CLOCK = 256;
constexpr size_t WAVEFORM_PART_BYTES = 4 << 20;

enum Ending : uint64_t { DONE, DONE_TOO_SOON, OUT_OF_CYCLES, OUT_OF_TIME };

struct Request {
    uint64_t most_cycles, most_milliseconds;
    // 0, or how many cycles the operation is known to take: its start and its end are recorded.
    uint64_t recorded_cycles;
    // The edges whose toggles follow the reply. Edge 0 samples start.
    uint64_t first_sample, samples;
    uint32_t k[BUS_WORDS], px[BUS_WORDS], py[BUS_WORDS], rnd[BUS_WORDS];
};

struct Reply {
    uint64_t ending, cycles, phases[PHASES];
    uint32_t qx[BUS_WORDS], qy[BUS_WORDS];
};

struct CountedFile : VerilatedVcdFile {
    size_t bytes = 0;
    ssize_t write(const char *data, ssize_t length) override {
        bytes += length;
        return VerilatedVcdFile::write(data, length);
    }
};

class Testbench {
  public:
    explicit Testbench(const char *waveform) {
        if (waveform) {
            design.trace(&trace, 99);
            trace.open(waveform);
        }
        design.clk = design.start = design.rst = 0;
        design.eval(); // so that an asynchronous reset sees an edge
    }

    Reply operate(const Request &request) {
        recording = request.recorded_cycles > 0;
        if (time == 0) {
            design.rst = 1;
            run(RESET_CYCLES);
            design.rst = 0;
        }
        run(IDLE_CYCLES);
        for (int i = 0; i < BUS_WORDS; i++) {
            design.k[i] = request.k[i], design.rnd[i] = request.rnd[i];
            design.px[i] = request.px[i], design.py[i] = request.py[i];
        }
        samples.assign(request.samples, 0);
        design.start = 1;
        run_edge(0, request);
        design.start = 0;
        design.eval();

        Reply reply{};
        reply.ending = design.done ? DONE_TOO_SOON : await_done(request, reply);
        for (int i = 0; i < BUS_WORDS; i++)
            reply.qx[i] = design.qx[i], reply.qy[i] = design.qy[i];
        if (request.recorded_cycles) {
            run(IDLE_CYCLES);
            trace.close();
        }
        return reply;
    }

    // The samples, the length of the text that tells the last by register, and that text.
    std::string toggles_as_bytes() {
        const std::string text = toggles.by_register();
        samples.push_back(text.size());
        return std::string(reinterpret_cast<char *>(samples.data()), 4 * samples.size()) + text;
    }

  private:
    void run_edge(uint64_t edge, const Request &request) {
        const uint64_t at = edge - request.first_sample;
        if (at == 0 && request.samples)
            toggles.count();
        run(1);
        if (at < request.samples)
            samples[at] = toggles.count();
    }

    Ending await_done(const Request &request, Reply &reply) {
        using Clock = std::chrono::steady_clock;
        const auto deadline = Clock::now() + std::chrono::milliseconds(request.most_milliseconds);
        uint64_t resume_at = UINT64_MAX;
        while (!design.done) {
            if (reply.cycles == request.most_cycles)
                return OUT_OF_CYCLES;
            if (reply.cycles % CYCLES_BETWEEN_LOOKS_AT_THE_CLOCK == 0 && Clock::now() > deadline)
                return OUT_OF_TIME;
            if (recording && resume_at == UINT64_MAX && file.bytes > WAVEFORM_PART_BYTES)
                recording = false, resume_at = request.recorded_cycles - reply.cycles;
            if (reply.cycles >= resume_at)
                recording = file.bytes < 3 * WAVEFORM_PART_BYTES;
            reply.phases[design.phase % PHASES]++;
            run_edge(++reply.cycles, request);
        }
        return DONE;
    }

    // Each cycle ends with its rising edge.
    void run(int cycles) {
        for (int edge = 0; edge < 2 * cycles; edge++) {
            design.clk = edge % 2;
            design.eval();
            if (recording)
                trace.dump(time);
            time += 5;
        }
    }

    Vdesign design;
    Toggles toggles;
    std::vector<uint32_t> samples;
    CountedFile file;
    VerilatedVcdC trace{&file};
    uint64_t time = 0;
    bool recording = false;
};

} // namespace

double sc_time_stamp() {
    return 0;
}

int main(int argc, char **argv) {
    if (argc < 4)
        return EXIT_FAILURE;
    const int requests = atoi(argv[1]), replies = atoi(argv[2]), seed = atoi(argv[3]);
#if VERILATOR_VERSION_INTEGER >= 5000000
    Verilated::threadContextp()->threads(1);
#endif
    Verilated::randReset(seed ? 2 : 0);
    Verilated::randSeed(seed);
    Verilated::traceEverOn(argc > 4);
    Testbench &testbench = *new Testbench(argv[4]);
    for (Request request; read(requests, &request, sizeof request) == sizeof request;) {
        const Reply reply = testbench.operate(request);
        std::string bytes(reinterpret_cast<const char *>(&reply), sizeof reply);
        bytes += request.samples ? testbench.toggles_as_bytes() : "";
        if (write(replies, bytes.data(), bytes.size()) != ssize_t(bytes.size()))
            break;
    }
    _exit(EXIT_SUCCESS);
}
