//! crrl's raw GLS254 multiplication, behind Ladderboard's encoding.
//!
//! crrl works on the image of the curve under (x, y) -> (x^4, y^4). There, with c = 1 + z^27 and
//! s = y + x^2 + u x, it takes a point as the pair (c/x, c (s + x)/x^2). So each direction needs an
//! inversion, which the products of one call share.

use crrl::field::{GFb127, GFb254};
use crrl::gls254::Point;
use std::slice::{from_raw_parts, from_raw_parts_mut};

const SHARING: usize = 16;

/// The two of crrl's five methods that are fastest on some processor, by their table's dimensions.
type Method = fn(&[u8], &[u8]) -> Option<[u8; 64]>;
const METHODS: [Method; 2] = [
    Point::for_benchmarks_only_1dt_4,
    Point::for_benchmarks_only_2dt_2,
];

/// Big-endian with a1 first is crrl's encoding backwards, as it is for a scalar.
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
fn turn(pairs: &mut [(GFb254, GFb254)]) {
    let mut before = [GFb254::ONE; SHARING];
    let mut all = pairs[0].0;
    for i in 1..pairs.len() {
        before[i] = all;
        all *= pairs[i].0;
    }
    let mut rest = all.invert();
    for (i, (x, v)) in pairs.iter_mut().enumerate().rev() {
        let mut inverse = rest;
        if i > 0 {
            inverse *= before[i];
            rest *= *x;
        }
        (*x, *v) = (inverse.mul_sb(), (*v * inverse.square()).mul_sb());
    }
}

fn multiply(out: &mut [u8], scalars: &[u8], points: &[u8], method: Method) -> Option<()> {
    let mut pairs = [(GFb254::ZERO, GFb254::ZERO); SHARING];
    let pairs = &mut pairs[..out.len() / 64];
    for (pair, point) in pairs.iter_mut().zip(points.chunks(64)) {
        let [x, y] = [&point[..32], &point[32..]].map(|c| element(&reversed(c)).square().square());
        *pair = (x, other_ordinate(x, y));
    }
    turn(pairs);
    for (pair, k) in pairs.iter_mut().zip(scalars.chunks(32)) {
        let mut point = [0; 64];
        point[..32].copy_from_slice(&pair.0.encode());
        point[32..].copy_from_slice(&pair.1.encode());
        let product = method(&point, &reversed(k))?;
        *pair = (element(&product[..32]), element(&product[32..]));
    }
    turn(pairs);
    for (&(x, v), point) in pairs.iter().zip(out.chunks_mut(64)) {
        point[..32].copy_from_slice(&reversed(&fourth_root(x).encode()));
        point[32..].copy_from_slice(&reversed(&fourth_root(other_ordinate(x, v)).encode()));
    }
    Some(())
}

/// Returns 0, or 1 if crrl refuses a point or a scalar.
///
/// # Safety
/// The buffers hold `count` points, scalars and points.
#[no_mangle]
pub unsafe extern "C" fn crrl_multiply(
    out: *mut u8,
    k: *const u8,
    p: *const u8,
    count: usize,
    dimensions: usize,
) -> i32 {
    let done = (0..count).step_by(SHARING).try_for_each(|first| {
        let n = SHARING.min(count - first);
        multiply(
            from_raw_parts_mut(out.add(64 * first), 64 * n),
            from_raw_parts(k.add(32 * first), 32 * n),
            from_raw_parts(p.add(64 * first), 64 * n),
            METHODS[dimensions - 1],
        )
    });
    done.is_none().into()
}
