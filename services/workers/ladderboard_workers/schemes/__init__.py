"""Operations of other primitives. We have no reference for them, so they learn from the code."""

from ladderboard.operations import OPERATIONS, Operation
from ladderboard.submission.variants import Variant
from ladderboard_workers.schemes.base import Scheme
from ladderboard_workers.schemes.custom import Custom
from ladderboard_workers.schemes.dudect import Dudect
from ladderboard_workers.schemes.supercop import supercop_operation

__all__ = ["Scheme", "operation_of"]


def operation_of(variant: Variant, seed: int) -> Operation:
    if variant.kind == "supercop":
        return supercop_operation(variant, seed)
    if variant.kind == "dudect":
        return Dudect(seed)
    if variant.primitive and variant.settings.bytes:
        return Custom(variant.settings.bytes, seed)
    return OPERATIONS[variant.settings.operation](variant.curve, seed)
