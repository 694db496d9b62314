// Multiplies in GF(q^2) on three multipliers for GF(q) (Figure 3a), with their timing:
//
//   (a1 u + a0)(b1 u + b0) = ((a0 + a1)(b0 + b1) + a0 b0) u + (a1 b1 + a0 b0)
module karatsuba_multiplier
  import gls_pkg::*;
#(
  parameter int Digit = 5
) (
  input  logic     clk_i,
  input  logic     rst_i,
  input  logic     start_i,
  input  element_t a_i,
  input  element_t b_i,
  output logic     busy_o,
  output element_t product_o
);

  base_t      a[3], b[3], product[3];
  logic [2:0] busy;

  assign a = '{a_i.low, a_i.high, a_i.low ^ a_i.high};
  assign b = '{b_i.low, b_i.high, b_i.low ^ b_i.high};

  for (genvar i = 0; i < 3; i++) begin : gen_multiplier
    digit_serial_multiplier #(.M(M), .K(K), .Digit(Digit)) u_multiplier (
      .clk_i,
      .rst_i,
      .start_i,
      .a_i      (a[i]),
      .b_i      (b[i]),
      .busy_o   (busy[i]),
      .product_o(product[i])
    );
  end

  assign busy_o    = |busy;
  assign product_o = '{high: product[2] ^ product[0], low: product[1] ^ product[0]};

endmodule
