"""Round trips: do a SUPERCOP implementation's functions undo each other, and use their keys?"""

import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ladderboard.text import shorten
from ladderboard_workers.errors import Fault
from ladderboard_workers.schemes.supercop_functions import Party, Role
from ladderboard_workers.schemes.supercop_keys import KeyPair

LEAST_TRIPS, MOST_TRIPS = 6, 256

_SECONDS = 1.0
_MOST_BYTES = 32 << 20
_SUCCESS = bytes(4)


class Trip(NamedTuple):
    keys: KeyPair
    sent: bytes
    """A ciphertext for these keys, or a message signed by them."""


def round_trips(family: str, party: Party, rng: np.random.Generator) -> list[Trip]:
    """Raises Fault at one that fails."""
    trips, other, start = list[Trip](), _make_keys(party, rng), time.monotonic()
    most = min(MOST_TRIPS, _MOST_BYTES // (sum(party.sizes) + 1))
    while len(trips) < LEAST_TRIPS or (len(trips) < most and time.monotonic() < start + _SECONDS):
        keys = _make_keys(party, rng)
        _require(keys.public != other.public, "two key pairs have the same public key", keys)
        trips.append(Trip(keys, _TRIPS.get(family, _agree)(party, rng, keys, other)))
        other = keys
    return trips


def _make_keys(party: Party, rng: np.random.Generator) -> KeyPair:
    if party.function(Role.MAKE_KEYS).name == "scalarmult_base":
        scalar = rng.bytes(party.sizes.secret)
        return KeyPair(party.call(Role.MAKE_KEYS, scalar)[0], scalar)
    return KeyPair(*party.call(Role.MAKE_KEYS))


def _agree(party: Party, rng: np.random.Generator, own: KeyPair, other: KeyPair) -> bytes:
    shared = party.call(Role.APPLY, own.secret, other.public)
    theirs = party.call(Role.APPLY, other.secret, own.public)
    _require(shared == theirs, "two parties compute different shared secrets", own)
    alone = party.call(Role.APPLY, own.secret, own.public)
    _require(shared != alone, "the shared secret does not depend on the other party", own)
    return b""


def _encapsulate(party: Party, rng: np.random.Generator, own: KeyPair, other: KeyPair) -> bytes:
    ciphertext, shared = party.call(Role.APPLY, own.public)
    opened = party.call(Role.OPEN, own.secret, ciphertext)
    _require(opened == (_SUCCESS, shared), "crypto_kem_dec does not undo crypto_kem_enc", own)
    stolen = party.call(Role.OPEN, other.secret, ciphertext)
    _require(stolen != opened, "crypto_kem_dec gives the shared secret to another key", own)
    return ciphertext


def _sign(party: Party, rng: np.random.Generator, own: KeyPair, other: KeyPair) -> bytes:
    message, encoded = rng.bytes(party.sizes.other), party.function(Role.OPEN).signed
    [signed] = party.call(Role.APPLY, own.secret, message)

    def opened(keys: KeyPair, signed: bytes) -> bytes:
        return party.call(Role.OPEN, keys.public, encoded(signed))[0]

    _require(opened(own, signed) == message, "crypto_sign_open does not undo crypto_sign", own)
    _require(not opened(other, signed), "crypto_sign_open accepts another key's signature", own)
    forged = bytearray(signed)
    forged[rng.integers(len(forged))] ^= int(rng.integers(1, 256))
    _require(
        opened(own, bytes(forged)) in (b"", message), "crypto_sign_open accepts a forgery", own
    )
    return encoded(signed)


_TRIPS: dict[str, Callable[[Party, np.random.Generator, KeyPair, KeyPair], bytes]] = {
    "crypto_kem": _encapsulate,
    "crypto_sign": _sign,
}


def _require(holds: bool, otherwise: str, keys: KeyPair) -> None:
    if not holds:
        raise Fault("wrong", f"{otherwise}\n  sk = {shorten(keys.secret.hex(), 600)}")
