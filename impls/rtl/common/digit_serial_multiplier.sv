// Multiplies modulo z^M + z^K + 1, most significant digit first (section 6.1.2, Figure 3b).
//
// start_i loads the operands. busy_o is then high for ceil(M / Digit) cycles, after which
// product_o holds until the next start.
module digit_serial_multiplier #(
  parameter int M     = 127,
  parameter int K     = 63,
  parameter int Digit = 8
) (
  input  logic         clk_i,
  input  logic         rst_i,
  input  logic         start_i,
  input  logic [M-1:0] a_i,
  input  logic [M-1:0] b_i,
  output logic         busy_o,
  output logic [M-1:0] product_o
);

  localparam int Digits     = (M + Digit - 1) / Digit;
  localparam int Padded     = Digits * Digit;
  localparam int CountWidth = $clog2(Digits + 1);

  logic [CountWidth-1:0] digits_left_q;
  logic [Padded-1:0]     x_q;
  logic [M-1:0]          y_q, z_q, z_d, overflow;
  logic [M+Digit-1:0]    sum;

  // Z * z^Digit + (the top digit of X) * Y
  always_comb begin
    sum = {z_q, Digit'(0)};
    for (int i = 0; i < Digit; i++) begin
      sum ^= x_q[Padded-Digit+i] ? {Digit'(0), y_q} << i : '0;
    end
  end

  // z^M = z^K + 1, which is all the reduction that a digit of at most M - K bits needs.
  assign overflow = M'(sum[M+:Digit]);
  assign z_d      = sum[M-1:0] ^ overflow ^ (overflow << K);

  if (Digit < 1 || Digit > M - K) begin : gen_bad_digit
    $error("Digit must be from 1 to %0d", M - K);
  end

  always_ff @(posedge clk_i) begin
    if (rst_i) digits_left_q <= '0;
    else if (start_i) digits_left_q <= CountWidth'(Digits);
    else if (busy_o) digits_left_q <= digits_left_q - 1'b1;
  end

  always_ff @(posedge clk_i) begin
    x_q <= start_i ? Padded'(a_i) : x_q << Digit;
    if (start_i) begin
      y_q <= b_i;
      z_q <= '0;
    end else if (busy_o) begin
      z_q <= z_d;
    end
  end

  assign busy_o    = digits_left_q != '0;
  assign product_o = z_q;

endmodule
