// The point half of Algorithm 1: Ru, Rv and their difference, with the multiplexers of Figure 2.
//
// For the given rule it offers the operands of Algorithm 4, and store_i keeps the results.
module point_registers
  import gls_pkg::*;
(
  input  logic   clk_i,
  input  logic   load_i,
  input  point_t p_i,
  input  point_t q_i,
  input  point_t p_minus_q_i,

  input  rule_e  rule_i,
  output point_t p1_o,
  output point_t p2_o,
  output point_t p0_o,  // P1 - P2 or P1 + P2: the formula yields the other

  input  logic   store_i,
  input  point_t sum_i,
  input  point_t double_i
);

  point_t ru_q, rv_q, delta_q;

  always_comb begin
    unique case (rule_i)
      R2:      {p1_o, p2_o, p0_o} = {ru_q, delta_q, rv_q};
      R1Prime: {p1_o, p2_o, p0_o} = {rv_q, ru_q, delta_q};
      R2Prime: {p1_o, p2_o, p0_o} = {rv_q, delta_q, ru_q};
      default: {p1_o, p2_o, p0_o} = {ru_q, rv_q, delta_q};  // R1, Sum
    endcase
  end

  always_ff @(posedge clk_i) begin
    if (load_i) begin
      {ru_q, rv_q, delta_q} <= {p_i, q_i, p_minus_q_i};
    end else if (store_i) begin
      unique case (rule_i)
        R1:      {ru_q, rv_q} <= {double_i, sum_i};
        R2:      {ru_q, delta_q} <= {double_i, sum_i};
        R1Prime: {rv_q, ru_q} <= {double_i, sum_i};
        R2Prime: {rv_q, delta_q} <= {double_i, sum_i};
        default: {ru_q, delta_q, rv_q.z} <= {sum_i, sum_i, element_t'(0)};  // Sum
      endcase
    end
  end

endmodule
