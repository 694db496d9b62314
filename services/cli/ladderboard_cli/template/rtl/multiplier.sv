// a b by Horner's rule, DIGIT coefficients of a in each cycle. The operands must stay as they are.
module multiplier
  import curve_pkg::*;
#(
    parameter int DIGIT = 8
) (
    input  logic     clk_i,
    input  logic     enable_i,
    input  element_t a_i,
    input  element_t b_i,
    output element_t product_o,
    output logic     valid_o
);
  localparam int Steps = (Degree + DIGIT - 1) / DIGIT;

  logic [9:0] step_q;  // 0 loads a
  logic [Halves-1:0][Steps*DIGIT-1:0] a_q;
  element_t sum_d, sum_q;

  // u (b1 u + b0) = (b1 + b0) u + b1
  element_t b_times_u;
  assign b_times_u = element_t'({b_i[Halves-1] ^ b_i[0], b_i[Halves-1]});

  always_comb begin
    sum_d = sum_q;
    for (int i = Steps * DIGIT - 1; i >= (Steps - 1) * DIGIT; i--) begin
      for (int h = 0; h < Halves; h++) sum_d[h] = sum_d[h] << 1 ^ (sum_d[h][Degree-1] ? Tail : '0);
      for (int h = 0; h < Halves; h++) sum_d ^= !a_q[h][i] ? '0 : h == 0 ? b_i : b_times_u;
    end
  end

  always_ff @(posedge clk_i) begin
    step_q <= enable_i && !valid_o ? step_q + 1 : 0;
    sum_q  <= step_q == 0 ? '0 : sum_d;
    for (int h = 0; h < Halves; h++) begin
      a_q[h] <= step_q == 0 ? (Steps * DIGIT)'(a_i[h]) : a_q[h] << DIGIT;
    end
  end

  assign product_o = sum_d;
  assign valid_o   = step_q == 10'(Steps);
endmodule
