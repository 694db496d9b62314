//! crrl's raw GLS254 multiplication, and conversions from and to our encoding of points.
//!
//! crrl works on the image of the curve under (x, y) -> (x^4, y^4). There, with c = 1 + z^27 and
//! s = y + x^2 + u x, it takes a point as the pair (c/x, c (s + x)/x^2). So each direction needs an
//! inversion.

use crrl::field::{GFb127, GFb254};
use crrl::gls254::Point;

/// The two of crrl's five methods that are fastest on some processor, by their table's dimensions.
type Method = fn(&[u8], &[u8]) -> Option<[u8; 64]>;
const METHODS: [Method; 2] = [
    Point::for_benchmarks_only_1dt_4,
    Point::for_benchmarks_only_2dt_2,
];

/// Big-endian with a1 first is crrl's encoding backwards.
fn reversed(bytes: &[u8]) -> [u8; 32] {
    let mut result: [u8; 32] = bytes.try_into().unwrap();
    result.reverse();
    result
}

fn element(bytes: &[u8]) -> GFb254 {
    GFb254::decode_ct(bytes).0
}

fn fourth_root(a: GFb254) -> GFb254 {
    let (a0, a1) = a.to_components();
    let root = |half: GFb127| half.sqrt().sqrt();
    GFb254::from_b127(root(a0), root(a1))
}

/// s + x from y, and y from s + x.
fn other_ordinate(x: GFb254, ordinate: GFb254) -> GFb254 {
    ordinate + x.square() + x.mul_u1()
}

/// (x, v) -> (c/x, c v/x^2), which is its own inverse.
fn turn(x: GFb254, v: GFb254) -> (GFb254, GFb254) {
    let inverse = x.invert();
    (inverse.mul_sb(), (v * inverse.square()).mul_sb())
}

/// k p in crrl's own encodings. Returns 0, or 1 if crrl refuses the point or the scalar.
#[no_mangle]
pub extern "C" fn crrl_raw(
    out: &mut [u8; 64],
    k: &[u8; 32],
    p: &[u8; 64],
    dimensions: usize,
) -> i32 {
    METHODS[dimensions - 1](p, k)
        .map(|product| *out = product)
        .is_none()
        .into()
}

/// A point, from our encoding to crrl's.
#[no_mangle]
pub extern "C" fn crrl_import(out: &mut [u8; 64], p: &[u8; 64]) {
    let [x, y] = [&p[..32], &p[32..]].map(|c| element(&reversed(c)).square().square());
    let (first, second) = turn(x, other_ordinate(x, y));
    out[..32].copy_from_slice(&first.encode());
    out[32..].copy_from_slice(&second.encode());
}

/// A point, from crrl's encoding to ours.
#[no_mangle]
pub extern "C" fn crrl_export(out: &mut [u8; 64], p: &[u8; 64]) {
    let (x, v) = turn(element(&p[..32]), element(&p[32..]));
    out[..32].copy_from_slice(&reversed(&fourth_root(x).encode()));
    out[32..].copy_from_slice(&reversed(&fourth_root(other_ordinate(x, v)).encode()));
}
