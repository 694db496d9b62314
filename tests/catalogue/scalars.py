"""Puts chosen scalars to a variant, with the generator as the point."""

import struct
from functools import cache

from tests.catalogue.builds import GCC, find_variant, program_of


def wrong_scalars(workshop, name, curve_id, scalars):
    variant = find_variant(name, curve_id)
    curve, settings = variant.curve, variant.settings
    generator = curve.encode_point(curve.generator)
    compared = curve.field.size * len(settings.coordinates)

    def record(k):
        inputs = [curve.encode_scalar(k)] + [generator] * (settings.operation == "scalarmult")
        sizes = [len(generator), *map(len, inputs)]
        return struct.pack(f"<{1 + len(sizes)}I", 1, *sizes) + b"".join(inputs)

    answers = workshop.answers(program_of(variant), GCC, [record(k) for k in scalars])
    return [
        k
        for k, answer in zip(scalars, answers, strict=True)
        if answer[:compared] != _product(curve, k)[:compared]
    ]


@cache
def _product(curve, k):
    return curve.encode_point(curve.multiply_base(k))
