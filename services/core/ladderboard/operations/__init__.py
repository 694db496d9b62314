"""The functions that a variant may implement."""

from ladderboard.operations.base import Case, Operation, Rows
from ladderboard.operations.field import FieldInv, FieldMul, FieldSqr
from ladderboard.operations.on_curve import CurveOperation
from ladderboard.operations.points import (
    DoubleScalarmult,
    Scalarmult,
    ScalarmultBase,
    ScalarmultBatch,
)

__all__ = ["OPERATIONS", "Case", "CurveOperation", "Operation", "Rows"]

_ALL: tuple[type[CurveOperation], ...] = (
    Scalarmult,
    ScalarmultBase,
    DoubleScalarmult,
    ScalarmultBatch,
    FieldMul,
    FieldSqr,
    FieldInv,
)
OPERATIONS = {operation.name: operation for operation in _ALL}
