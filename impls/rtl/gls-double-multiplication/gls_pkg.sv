// The GLS curve E': y^2 + xy = x^3 + ux^2 + b over GF(2^127)[u]/(u^2 + u + 1) (section 4.2), and
// the core's operations.
package gls_pkg;

  localparam int M          = 127;
  localparam int K          = 63;
  localparam int ScalarBits = 253;

  // The trace of the curve over GF(q), q = 2^M.
  localparam longint Trace = -64'sd880902903216571407;

  typedef logic [M-1:0] base_t;

  // high * u + low
  typedef struct packed {
    base_t high;
    base_t low;
  } element_t;

  // x = X/Z on the isomorphic curve E'' of equation (4). Infinity has Z = 0.
  typedef struct packed {
    element_t x;
    element_t z;
  } point_t;

  // a1 = b^(-1/8). The map to E'' multiplies x by a1^2, so it takes x to (x : 1/a1^2).
  localparam element_t A1               = element_t'(127'h1304aff1_cb9d630d_f9ed464e_a9288d2d);
  localparam element_t InverseA1Squared = element_t'(127'h7e153064_29574986_be3264e0_bbe8961c);

  localparam int InversionLinks = 9;
  localparam logic [InversionLinks:0][8:0] InversionChain =
      {9'd126, 9'd63, 9'd42, 9'd21, 9'd14, 9'd7, 9'd4, 9'd3, 9'd2, 9'd1};

  // |k1| or |k2|
  typedef logic [M-1:0] half_t;

  // The rules of Table 1, and the sum Ru + Rv that follows them once d = e.
  typedef enum logic [2:0] {
    R1,
    R2,
    R1Prime,
    R2Prime,
    Sum
  } rule_e;

  // In the order in which they run. Step1 to Step6 are those of Algorithm 4.
  typedef enum logic [3:0] {
    Nothing,
    Decompose,
    Subtract,
    Load,
    Step1,
    Step2,
    Step3,
    Step4,
    Step5,
    Step6,
    Store,
    Norm,
    Invert,
    Divide,
    Finish
  } op_e;

  typedef enum logic [2:0] {
    PhaseDecomposition,
    PhaseDifference,
    PhaseChain,
    PhaseClosing,
    PhaseInversion
  } phase_e;

  // a^q
  function automatic element_t conjugate(element_t a);
    return '{high: a.high, low: a.high ^ a.low};
  endfunction

  function automatic element_t times_u(element_t a);
    return '{high: a.high ^ a.low, low: a.high};
  endfunction

endpackage
