// x(kP) on K-163, by a ladder that swaps its registers, on the example's multiplier. With BLINDED,
// its projective coordinates are random. With SKIPS, it saves the cycles of a swap that is not due.
module swapping_ladder
  import curve_pkg::*;
#(
    parameter int BLINDED = 0,
    parameter int SKIPS   = 0
) (
    input  logic                  clk,
    input  logic                  rst,
    input  logic                  start,
    input  logic [ScalarBits-1:0] k,
    input  logic [  PortBits-1:0] px,
    input  logic [  PortBits-1:0] rnd,
    output logic                  done,
    output logic [  PortBits-1:0] qx
);
  typedef enum logic [3:0] {X0, X1, Z0, Z1, T, U, ZERO, ONE, PX, R} operand_e;
  localparam logic [4:0] Swap = 4, StepEnd = 15, LastSwap = 16, Power = 18, Last = 21;

  element_t x0_q, x1_q, z0_q, z1_q, t_q, u_q, product;
  operand_e d, a, b, c;
  logic [4:0] pc_q;
  logic [7:0] count_q;
  logic busy_q, swapped_q, valid, swapping, wanted;

  always_comb begin
    case (pc_q)
      0:       {d, a, b, c} = {X0, R, ONE, ZERO};
      1:       {d, a, b, c} = {Z0, ZERO, ZERO, ZERO};
      2:       {d, a, b, c} = {Z1, R, R, ZERO};
      3:       {d, a, b, c} = {X1, PX, Z1, ZERO};
      5:       {d, a, b, c} = {T, X0, Z1, ZERO};
      6:       {d, a, b, c} = {U, X1, Z0, ZERO};
      7:       {d, a, b, c} = {Z1, T, ONE, U};
      8:       {d, a, b, c} = {Z1, Z1, Z1, ZERO};
      9:       {d, a, b, c} = {T, T, U, ZERO};
      10:      {d, a, b, c} = {X1, PX, Z1, T};
      11:      {d, a, b, c} = {T, X0, ONE, Z0};
      12:      {d, a, b, c} = {Z0, X0, Z0, ZERO};
      13:      {d, a, b, c} = {Z0, Z0, Z0, ZERO};
      14:      {d, a, b, c} = {T, T, T, ZERO};
      15:      {d, a, b, c} = {X0, T, T, ZERO};
      17:      {d, a, b, c} = {T, Z0, ONE, ZERO};
      18, 20:  {d, a, b, c} = {T, T, T, ZERO};
      19:      {d, a, b, c} = {T, T, Z0, ZERO};
      21:      {d, a, b, c} = {T, T, X0, ZERO};
      default: {d, a, b, c} = {ZERO, ZERO, ZERO, ZERO};
    endcase
  end

  function automatic element_t value(operand_e name);
    case (name)
      X0:      return x0_q;
      X1:      return x1_q;
      Z0:      return z0_q;
      Z1:      return z1_q;
      T:       return t_q;
      U:       return u_q;
      PX:      return from_port(px);
      R:       return BLINDED != 0 ? from_port(rnd) : 1;
      default: return element_t'(name == ONE);
    endcase
  endfunction

  assign swapping = pc_q == Swap || pc_q == LastSwap;
  assign wanted   = pc_q == Swap && k[count_q];
  assign qx       = to_port(t_q);

  multiplier #(.DIGIT(41)) u_multiplier (
      .clk_i    (clk),
      .enable_i (busy_q && !(SKIPS != 0 && swapping && wanted == swapped_q)),
      .a_i      (value(a)),
      .b_i      (value(b)),
      .product_o(product),
      .valid_o  (valid)
  );

  always_ff @(posedge clk) begin
    if (rst || start) begin
      {busy_q, done, swapped_q, pc_q, count_q} <= {!rst, 2'b0, 5'd0, 8'(Degree - 1)};
    end else if (busy_q && (valid || SKIPS != 0 && swapping && wanted == swapped_q)) begin
      case (d)
        X0:      x0_q <= product ^ value(c);
        X1:      x1_q <= product ^ value(c);
        Z0:      z0_q <= product ^ value(c);
        Z1:      z1_q <= product ^ value(c);
        T:       t_q <= product ^ value(c);
        U:       u_q <= product ^ value(c);
        default: swapped_q <= wanted;
      endcase
      if (swapping && wanted != swapped_q) {x0_q, z0_q, x1_q, z1_q} <= {x1_q, z1_q, x0_q, z0_q};
      pc_q <= pc_q + 1;
      if (pc_q == StepEnd || pc_q == Power + 1) begin
        count_q <= count_q == 0 ? 8'(Degree - 3) : count_q - 1;
        if (count_q != 0) pc_q <= pc_q == StepEnd ? Swap : Power;
      end
      if (pc_q == Last) {busy_q, done} <= 2'b01;
    end
  end
endmodule
