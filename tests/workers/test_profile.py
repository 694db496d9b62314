"""The profile of `bench`: which functions are named, under which callers, and exact counts."""

import platform
import shutil
import struct

import pytest

from ladderboard_workers.build.function_map import FunctionMap
from ladderboard_workers.targets.native.profile.samples import Address, read_samples
from ladderboard_workers.targets.native.protocol import SAMPLES_BYTES
from tests.gate.commands import project
from tests.support.stages import CHAIN, stages
from tests.support.submissions import evaluated, threaded

on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="it is written for x86-64")

# `clobber` has no unwind table, and uses the frame pointer as a counter.
ASSEMBLY = b"""
.globl clobber, outer
outer:   sub $4096, %rsp; call clobber; add $4096, %rsp; ret
clobber: push %rbp; mov $20000, %ebp
again:   imul %rax, %rax; dec %rbp; jnz again
         pop %rbp; ret
.section .note.GNU-stack, "", @progbits
"""


def bench(tree, checks="bench", budget=1):
    report, _ = evaluated(tree, checks, budget=budget)
    assert report.checks.verify.passed, report.checks.verify
    assert report.checks.bench.status != "error", report.checks.bench
    return report.checks.bench


def hottest_chain(result):
    """The names from the root of the call tree to its widest leaf."""
    chain, chains = [], []
    for node in result.profile.call_tree:
        chain = [*chain[: node.depth], node.name]
        chains += [chain] * (node.share > 0.5)
    return chains[-1]


@pytest.mark.parametrize("flags", [["-O2"], ["-O2", "-s"], ["-O2", "-static"]], ids=" ".join)
def test_functions_are_ranked_by_their_own_cycles(flags):
    result = bench(stages([30_000, 270_000], flags=flags))
    first, second, *_ = result.functions
    assert (first.name, second.name) == ("stage_1", "stage_0") and first.share > 0.7
    assert sum(function.share for function in result.functions) == pytest.approx(1, abs=1e-3)
    assert {x.name: x.total_share for x in result.functions}["lb_custom"] == 1
    assert hottest_chain(result) == ["lb_custom", "stage_1"]


@on_x86
def test_instructions_are_exact_and_leave_out_the_harness_and_the_first_call():
    source = """.globl lb_custom
    lb_custom: movq $0, (%rdi); movq $0, 8(%rdi); mov steps(%rip), %ecx
    1: dec %ecx; jnz 1b
    movl $500, steps(%rip); xor %eax, %eax; ret
    .data; steps: .long 9999
    .section .note.GNU-stack, "", @progbits
    """
    result = bench({"toy.S": source.encode(), "ladderboard.toml": project("")["ladderboard.toml"]})
    assert result.instructions == result.functions[0].instructions == 3 + 2 * 500 + 3


@on_x86
@pytest.mark.parametrize("table", [False, True], ids=["no table", "wrong table"])
def test_assembly_that_cannot_be_unwound_still_has_its_callers(table):
    code = ASSEMBLY
    if table:
        code = code.replace(b"clobber: ", b"clobber: .cfi_startproc; .cfi_def_cfa %rbp, 16; ")
        code = code.replace(b"pop %rbp; ret", b"pop %rbp; ret; .cfi_endproc")
    result = bench(project("outer();", "void outer(void);") | {"code.S": code})
    assert hottest_chain(result) == ["lb_custom", "outer", "clobber"]


@on_x86
def test_callers_that_cannot_be_found_are_not_made_up():
    before = "void clobber(void); void (*volatile pointer)(void) = clobber;"
    result = bench(project("pointer();", before) | {"code.S": ASSEMBLY})
    assert hottest_chain(result) == ["(callers unknown)", "clobber"]


@on_x86
def test_a_local_label_that_is_called_is_a_function():
    code = ASSEMBLY.replace(b".globl clobber, outer", b".globl outer")
    result = bench(project("outer();", "void outer(void);") | {"code.S": code})
    assert hottest_chain(result) == ["lb_custom", "outer", "clobber"]
    assert result.functions[0].instructions == 3 * 20000 + 4


def test_a_long_system_call_counts_for_its_length():
    """Each call maps 16 MiB, which takes far longer than its chain, but needs only two signals."""
    mapping = (
        "munmap(mmap(0, 1 << 24, 3, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0), 1 << 24);"
    )
    result = bench(stages([900_000], after=mapping, before="#include <sys/mman.h>\n"))
    assert "map" in result.functions[0].name


def test_inlined_functions_show_in_the_tree_and_count_for_their_caller():
    tree = stages([30_000, 270_000], kind="static inline __attribute__((always_inline))")
    result = bench(tree, "bench,flow")
    assert [function.name for function in result.functions] == ["lb_custom"]
    assert hottest_chain(result) == ["lb_custom", "stage_1"]
    assert all(node.inlined for node in result.profile.call_tree if "stage" in node.name)


def test_the_c_librarys_nameless_memset_is_named():
    before = "#include <string.h>\nchar room[1 << 20]; volatile size_t size = sizeof room;"
    result = bench(project("for (int i = 0; i < 9; i++) memset(room, i, size / 1024);", before))
    assert result.functions[0].name == "memset"


@pytest.mark.skipif(not shutil.which("g++"), reason="g++ is not installed")
def test_names_are_demangled_and_clones_are_merged():
    before = CHAIN + "namespace field { template <int N> APART static long mul(long x, long n) "
    before += '{ CHAIN(x, n); return x; } }\nextern "C"'
    tree = project("field::mul<3>(secret[0], 90000);", before, flags=["-O3"])
    tree["toy.cpp"] = tree.pop("toy.c")
    assert bench(tree).functions[0].name == "long field::mul<3>(long, long)"


@pytest.mark.slow
def test_threads_are_sampled_on_the_caller_and_not_counted():
    result = bench(threaded(threads=2))
    if result.status == "skipped":
        pytest.skip(result.reason)
    assert result.functions and result.instructions is None
    assert "threads run more instructions" in result.profile.message


def test_code_that_cannot_bear_the_signal_keeps_its_cycles():
    before = "#include <time.h>"
    result = bench(project("if (nanosleep(&(struct timespec){0, 300000}, 0)) return 1;", before))
    assert result.cycles and result.functions is None
    assert "could not be sampled" in result.profile.message


def test_damaged_samples_and_files_are_harmless():
    counts, _ = read_samples(b"\xff" * SAMPLES_BYTES)
    assert not counts
    memory = struct.pack("<2Q", 0, 3).ljust(56 + 64 * 256, b"\0") + struct.pack("<3Q", 99, 1, 2)
    [sample] = read_samples(memory.ljust(SAMPLES_BYTES, b"\0")).counts
    assert sample.addresses == (Address(None, 0),) * 2
    assert FunctionMap(b"\x7fELF" + bytes(range(200))).at(5) == (0, None)
