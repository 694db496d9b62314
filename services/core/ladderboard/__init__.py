"""Manifests, packing, reports, curves and the store: what every other layer shares."""

__version__ = "0.1.0"
