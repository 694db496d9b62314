// The integer half of Algorithm 1: d, e and the first rule of Table 1 that applies to them.
//
// Once d = e the rule is Sum, after which e = 1. The points restart as (Ru + Rv, infinity), so the
// same rules go on to multiply by d (line 6). At d = e = 1, Sum repeats and changes nothing.
module rule_generator
  import gls_pkg::*;
(
  input  logic  clk_i,
  input  logic  load_i,
  input  half_t a_i,
  input  half_t b_i,
  input  logic  advance_i,
  output rule_e rule_o,  // Chosen by advance_i, and held until the next
  output logic  last_o   // This rule completes the product
);

  half_t      d_q, e_q, gap;
  logic [M:0] difference;
  logic       e_larger;
  rule_e      rule;

  assign difference = {1'b0, d_q} - {1'b0, e_q};
  assign e_larger   = difference[M];

  // |d - e|/2, where the two have one parity
  assign gap = ((e_larger ? ~difference[M-1:0] : difference[M-1:0]) >> 1) + half_t'(e_larger);

  always_comb begin
    if (difference == '0) rule = Sum;
    else if (d_q[0] == e_q[0]) rule = e_larger ? R1Prime : R1;
    else rule = d_q[0] ? R2Prime : R2;
  end

  always_ff @(posedge clk_i) begin
    if (load_i) begin
      // Rule R2 would halve a zero for ever, so 1 stands in for it.
      d_q <= a_i | half_t'(a_i == '0);
      e_q <= b_i | half_t'(b_i == '0);
    end else if (advance_i) begin
      rule_o <= rule;
      last_o <= rule == Sum && d_q == half_t'(1);
      unique case (rule)
        R1:      d_q <= gap;
        R2:      d_q <= d_q >> 1;
        R1Prime: e_q <= gap;
        R2Prime: e_q <= e_q >> 1;
        default: e_q <= half_t'(1);
      endcase
    end
  end

endmodule
