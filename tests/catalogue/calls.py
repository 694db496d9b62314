"""The service's own cases, put to a variant through operation.c."""

import struct
from functools import cache
from io import BytesIO
from itertools import islice

from ladderboard.known_answers import shipped_cases
from ladderboard.operations import OPERATIONS
from tests.catalogue.builds import EVERY_VARIANT, is_small, program_of

SEED = 2000


@cache
def _operation(curve, name):
    return OPERATIONS[name](curve, SEED)


def operation_of(variant):
    return _operation(variant.curve, variant.settings.operation)


@cache
def _random_cases(operation):
    return list(islice(operation.random_cases(), 4))


@cache
def _edge_cases(operation):
    known = shipped_cases(operation.curve, operation.name)
    if EVERY_VARIANT or is_small(operation.curve):
        return [*operation.edge_cases(), *operation.fixed_secret_cases(), *known]
    return [*islice(operation.edge_cases(), 4), *known[:4]]


def few_cases(variant):
    """For emulators, which are slow."""
    return _random_cases(operation_of(variant))[:2]


def all_cases(variant):
    """Those that the variant must get right. The largest curves get few, but for the full run."""
    operation = operation_of(variant)
    return _random_cases(operation) + (_edge_cases(operation) * variant.settings.edge_cases)


def records(variant, cases):
    for case in cases:
        sizes = [operation_of(variant).output_size(case.count), *map(len, case.inputs)]
        yield struct.pack(f"<{1 + len(sizes)}I", case.count, *sizes) + b"".join(case.inputs)


def wrong_cases(workshop, variant, toolchain, cases):
    """The names of the cases that it gets wrong."""
    operation = operation_of(variant)
    output = workshop.output(program_of(variant), toolchain, records(variant, cases))
    sizes = [operation.output_size(case.count) for case in cases]
    assert cases and len(output) == sum(sizes)
    answers = map(BytesIO(output).read, sizes)
    return [
        case.name
        for case, answer in zip(cases, answers, strict=True)
        if not operation.agrees(
            answer[: len(case.expected)], case.expected, variant.settings.coordinates
        )
    ]
