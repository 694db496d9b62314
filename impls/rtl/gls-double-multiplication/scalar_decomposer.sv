// Finds k1 + k2 lambda = k (mod n) with section 3.2's basis, in 254 cycles for every k.
//
// The vectors (q - 1, -t) and (t, q - 1) are both zero modulo n, and almost lie on the axes. So no
// wide product is needed to round (k, 0): Horner's rule brings in one bit at a time, and one
// addition of each vector keeps |k1| <= q/2 + |t| and |k2| <= q/2. The top 126 bits start in k1.
module scalar_decomposer
  import gls_pkg::*;
(
  input  logic                  clk_i,
  input  logic                  rst_i,
  input  logic                  start_i,
  input  logic [ScalarBits-1:0] k_i,
  output logic                  busy_o,
  output half_t                 a_o,  // |k1|
  output half_t                 b_o,  // |k2|
  output logic                  signs_differ_o
);

  localparam int Width = M + 2;

  typedef logic signed [Width-1:0] integer_t;

  localparam integer_t Q1 = integer_t'({M{1'b1}});
  localparam integer_t T  = integer_t'(Trace);

  integer_t   k1_q, k2_q, k1, k2, addend1, addend2;
  logic [7:0] cycles_left_q;
  logic [6:0] index;
  logic       doubling;
  logic [2:0] top;

  assign {index, doubling} = cycles_left_q - 1'b1;

  assign k1  = doubling ? {k1_q[Width-2:0], k_i[8'(index)]} : k1_q;
  assign k2  = doubling ? k2_q << 1 : k2_q;
  assign top = doubling ? k1[Width-1-:3] : k2[Width-1-:3];

  // The top bits round the coordinate to -q, 0 or q.
  always_comb begin
    if (top == '0 || top == '1) {addend1, addend2} = '0;
    else if (top[2]) {addend1, addend2} = doubling ? {Q1, -T} : {T, Q1};
    else {addend1, addend2} = doubling ? {-Q1, T} : {-T, -Q1};
  end

  always_ff @(posedge clk_i) begin
    if (rst_i) cycles_left_q <= '0;
    else if (start_i) cycles_left_q <= 8'(2 * M);
    else if (busy_o) cycles_left_q <= {index, doubling};
  end

  always_ff @(posedge clk_i) begin
    if (start_i) begin
      k1_q <= integer_t'(k_i[ScalarBits-1:M]);
      k2_q <= '0;
    end else if (busy_o) begin
      k1_q <= k1 + addend1;
      k2_q <= k2 + addend2;
    end
  end

  function automatic half_t magnitude(half_t low_bits, logic negative);
    return (negative ? ~low_bits : low_bits) + half_t'(negative);
  endfunction

  assign busy_o         = cycles_left_q != '0;
  assign a_o            = magnitude(k1_q[M-1:0], k1_q[Width-1]);
  assign b_o            = magnitude(k2_q[M-1:0], k2_q[Width-1]);
  assign signs_differ_o = k1_q[Width-1] ^ k2_q[Width-1];

endmodule
