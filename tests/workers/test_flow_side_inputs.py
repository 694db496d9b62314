"""Secrets that reach the code beside the arguments that are marked."""

import numpy as np
import pytest

from ladderboard_workers.adapters.dudect.operation import pointer_bytes
from tests.own_code.examples import checks_of, edited
from tests.own_code.test_kem import KEMS, SOURCE
from tests.support.flow import flow_of, found, handling
from tests.support.submissions import evaluated

_HARNESS = """#include "dudect.h"
#include <ladderboard.h>
#include <string.h>
static volatile uint8_t table[256]; static uint8_t key[16], pool[64][16];
uint8_t do_one_computation(uint8_t *data) {{ {body} }}
void prepare_inputs(dudect_config_t *config, uint8_t *data, uint8_t *classes) {{
    for (size_t i = 0; i < config->number_measurements; i++, data += 16) {{
        randombytes(data, 16), memset(data, 0, (classes[i] = randombit()) ? 0 : 16); {prepare}
    }}
}}
int main(void) {{
    dudect_config_t config = {{16, 16}};
    dudect_ctx_t context;
    randombytes(key, 16); {main}
    dudect_init(&context, &config);
    return dudect_main(&context);
}}
"""


def harness(body, prepare="", main=""):
    return {"ct/harness.c": _HARNESS.format(body=body, prepare=prepare, main=main).encode()}


def suspected(flow):
    return [(suspect.kind, suspect.line) for suspect in flow.suspects]


def test_a_harness_key_in_a_global_variable_is_followed_until_it_is_declassified():
    body = "return table[key[0]] ^ data[0];"
    flow = flow_of(harness(body))
    assert (flow.verdict, suspected(flow)) == ("inconclusive", [("address", 5)])
    assert flow_of(harness(body, main="lb_declassify(key, 1);")).verdict == "no-leak-found"


def test_a_leak_of_the_chunk_is_one_though_a_global_key_is_in_it_too():
    assert found(flow_of(harness("return table[key[0] ^ data[0]];"))) == [("address", 5)]


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("return table[data[8]] ^ data[0];", "inconclusive"),
        ("lb_declassify(data + 8, 1); return table[data[8]] ^ data[0];", "no-leak-found"),
        ("return data[8] ^ data[0];", "no-leak-found"),
        ("return table[data[8] ^ data[0]];", "leak"),
    ],
)
def test_a_key_that_is_random_in_both_classes_is_followed(body, verdict):
    flow = flow_of(harness(body, prepare="randombytes(data + 8, 8);"))
    assert flow.verdict == verdict
    assert suspected(flow) == [("address", 5)] * (verdict == "inconclusive")


def test_a_pointer_in_a_chunk_is_neither_accused_nor_cleared():
    prepare = "uint8_t *at = classes[i] ? pool[i] : key; memcpy(data, &at, 8);"
    flow = flow_of(harness("return **(uint8_t **)data ^ data[8];", prepare))
    assert flow.verdict == "inconclusive" and "pointers" in flow.unexamined[0].reason


def test_numbers_and_constant_pointers_are_not_taken_for_pointers():
    rng = np.random.default_rng(1)
    base, steps = 0x7F12_0000_0000, rng.integers(1 << 20, size=64)
    words = [base + steps, base + 0 * steps, steps, rng.integers(1 << 40, 1 << 47, size=64)]
    chunks = np.pad(np.stack(words, axis=1).view(np.uint8), [(0, 0), (0, 3)])
    assert pointer_bytes(chunks).tolist() == [True] * 8 + [False] * 27


@pytest.mark.parametrize(
    ("body", "verdict"),
    [("sink = table[schedule];", "inconclusive"), ("sink = schedule;", "no-leak-found")],
)
def test_what_lb_prepare_keeps_of_the_secret_is_followed(body, verdict):
    head = "static uint8_t schedule; int lb_prepare(uint8_t *key, uint8_t *in, int group) "
    flow = flow_of(handling(body, head + "{ schedule = 5 * key[0]; return 0; }"))
    assert (flow.verdict, len(flow.suspects)) == (verdict, verdict == "inconclusive")


def without_secret(body):
    tree = handling(body, bytes={"secret": 0, "public": 16, "out": 1})
    return edited(tree, "code.c", "secret[15]", "0")


@pytest.mark.parametrize(("use", "leaks"), [("table[r]", [("address", 5)]), ("r", [])])
def test_randomness_may_be_the_only_secret(use, leaks):
    flow = flow_of(without_secret(f"uint8_t r; lb_random(&r, 1); sink = {use};"))
    assert (found(flow), flow.is_complete) == (leaks, True)


def test_reading_randomness_is_not_reading_the_secret():
    tree = handling("uint8_t r; lb_random(&r, 1); (void)memcmp(secret, public_input, 16);")
    flow = flow_of(edited(tree, "code.c", "secret[15]", "r"))
    assert flow.verdict == "inconclusive" and "no call read a secret" in flow.taint.message


def test_it_does_not_apply_to_code_with_no_secret_at_all():
    report, _ = evaluated(without_secret("sink = table[*public_input];"), "flow")
    assert (report.checks.flow.status, report.checks.flow.applies) == ("skipped", False)


def test_a_kem_that_draws_from_rand_is_not_cleared():
    drawn = "int rand(void); for (int i = 0; i < N; i++) r[i] = rand();"
    tree = edited(KEMS["plain"], SOURCE, "randombytes((unsigned char *)r, sizeof r);", drawn)
    flow = checks_of(tree, "flow", "kem_enc", budget=0.1).flow
    assert flow.verdict == "inconclusive" and "rand()" in flow.taint.message


@pytest.mark.parametrize(
    ("use", "verdict"),
    [
        ("memcmp(canary, copy, size)", "inconclusive"),
        ("memcmp(canary, secret, size)", "leak"),
        ("table[*canary]", "leak"),
    ],
)
def test_a_library_that_branches_on_randomness_alone_refutes_nothing(use, verdict):
    head = "static uint8_t canary[8], copy[8]; static volatile size_t size = 8; int lb_init(void) "
    head += "{ lb_random(canary, 8); memcpy(copy, canary, size); return 0; }"
    assert flow_of(handling(f"sink = {use};", head)).verdict == verdict
