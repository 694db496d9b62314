// x(kP) on a GLS curve, as the double multiplication k1 P + k2 psi(P) on four multipliers.
//
// From Azarderakhsh and Karabina, "A new double point multiplication method and its implementation
// on binary elliptic curves with endomorphisms", Algorithms 1 and 4 and Figure 2.
//
// With Hardened = 0 the chain stops when it is complete, and a zero k1 or k2 gives a wrong answer.
// With Hardened = 1 every scalar is right, and takes as many steps as the longest chain could.
module gls_core
  import gls_pkg::*;
#(
  parameter int Digit    = 5,
  parameter int Hardened = 0
) (
  input  logic                  clk,
  input  logic                  rst,
  input  logic                  start,
  input  logic [ScalarBits-1:0] k,
  input  logic [255:0]          px,
  input  logic [255:0]          py,
  output logic                  done,
  output logic [255:0]          qx,
  output logic [2:0]            phase
);

  // On the ports, each half of an element fills 128 bits.
  element_t x, y, result;
  logic     unused_padding;

  assign x              = '{high: px[128+:M], low: px[0+:M]};
  assign y              = '{high: py[128+:M], low: py[0+:M]};
  assign qx             = {1'b0, result.high, 1'b0, result.low};
  assign unused_padding = ^{px[255], px[127], py[255], py[127]};

  op_e    op;
  rule_e  rule;
  half_t  a, b;
  logic   decomposing, computing, signs_differ, last_rule;
  point_t p, q, p_minus_q, difference, p1, p2, p0, sum, doubled;

  // x(kP) = x(aP + bQ) for a = |k1|, b = |k2| and Q = psi(P), negated if the signs differ. A zero
  // half runs as 1, which is right if its point is infinity.
  always_comb begin
    p         = '{x: x, z: InverseA1Squared};
    q         = '{x: conjugate(x), z: InverseA1Squared};
    p_minus_q = difference;
    if (Hardened != 0 && a == '0) {p.z, p_minus_q} = {element_t'(0), q};
    else if (Hardened != 0 && b == '0) {q.z, p_minus_q} = {element_t'(0), p};
  end

  gls_control #(.Hardened(Hardened != 0)) u_control (
    .clk_i      (clk),
    .rst_i      (rst),
    .start_i    (start),
    .busy_i     (decomposing || computing),
    .rule_i     (rule),
    .last_rule_i(last_rule),
    .op_o       (op),
    .phase_o    (phase),
    .done_o     (done)
  );

  scalar_decomposer u_decomposer (
    .clk_i         (clk),
    .rst_i         (rst),
    .start_i       (op == Decompose),
    .k_i           (k),
    .busy_o        (decomposing),
    .a_o           (a),
    .b_o           (b),
    .signs_differ_o(signs_differ)
  );

  rule_generator u_rules (
    .clk_i    (clk),
    .load_i   (op == Subtract),
    .a_i      (a),
    .b_i      (b),
    .advance_i(op == Load || op == Store),
    .rule_o   (rule),
    .last_o   (last_rule)
  );

  point_registers u_points (
    .clk_i      (clk),
    .load_i     (op == Load),
    .p_i        (p),
    .q_i        (q),
    .p_minus_q_i(p_minus_q),
    .rule_i     (rule),
    .p1_o       (p1),
    .p2_o       (p2),
    .p0_o       (p0),
    .store_i    (op == Store),
    .sum_i      (sum),
    .double_i   (doubled)
  );

  gls_arithmetic #(.Digit(Digit)) u_arithmetic (
    .clk_i       (clk),
    .rst_i       (rst),
    .op_i        (op),
    .busy_o      (computing),
    .x_i         (x),
    .y_i         (y),
    .negate_q_i  (signs_differ),
    .difference_o(difference),
    .p1_i        (p1),
    .p2_i        (p2),
    .p0_i        (p0),
    .sum_o       (sum),
    .double_o    (doubled),
    .x_o         (result)
  );

endmodule
