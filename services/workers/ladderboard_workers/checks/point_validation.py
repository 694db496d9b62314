"""The part of `verify` that decides the claim `validates-point`."""

from ladderboard.operations.points import PointOperation
from ladderboard.report import PointValidation
from ladderboard_workers.checks.context import Context
from ladderboard_workers.checks.test_vectors import Attempt
from ladderboard_workers.errors import ErrorReturned, SubmissionFailure
from ladderboard_workers.targets.judge import with_arguments


def try_invalid_points(context: Context, attempt: Attempt) -> PointValidation:
    """Sends invalid points until one is not refused. It raises if a valid one then fails."""
    operation = context.operation
    if not (isinstance(operation, PointOperation) and operation.point_argument):
        return PointValidation(verdict="untested", message="it takes no point of a known curve")
    if context.variant.kind == "rtl":
        return PointValidation(verdict="untested", message="RTL has no port to refuse a point by")
    count = 0
    for count, (invalid, valid) in enumerate(operation.invalid_cases(), start=1):
        try:
            attempt(invalid, False)
        except ErrorReturned:
            pass
        except SubmissionFailure as failure:
            message = f"on {invalid.name}, {failure}"
            return PointValidation(verdict="accepts", cases=count, message=message)
        else:
            message = f"{operation.symbol} returned 0 for {invalid.name}"
            message = with_arguments(message, operation, invalid.inputs, invalid.count)
            return PointValidation(verdict="accepts", cases=count, message=message)
        # Code that refused everything after its first error would otherwise pass.
        try:
            attempt(valid, False)
        except SubmissionFailure as failure:
            message = f"on a valid point, after it had refused {invalid.name}, {failure}"
            raise SubmissionFailure(failure.verdict, message) from None
    return PointValidation(verdict="refuses", cases=count)
