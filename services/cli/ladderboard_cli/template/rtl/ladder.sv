// kP by the Montgomery ladder of Lopez and Dahab (CHES 1999), as a program of steps d = a b + c.
module ladder
  import curve_pkg::*;
#(
    parameter int DIGIT = 8
) (
    input  logic                  clk,
    input  logic                  rst,
    input  logic                  start,
    input  logic [ScalarBits-1:0] k,
    input  logic [  PortBits-1:0] px,
    input  logic [  PortBits-1:0] py,
    output logic                  done,
    output logic [  PortBits-1:0] qx,
    output logic [  PortBits-1:0] qy,
    output logic [           1:0] phase
);
  typedef enum logic [3:0] {X0, X1, Z0, Z1, T, U, V, W, ZERO, ONE, PX, PY, B} operand_e;
  typedef struct packed {operand_e d, a, b, c;} step_t;
  localparam logic [5:0] Ladder = 4, Inversion = 16, Power = 19, Recovery = 22, Last = 32;

  logic [5:0] pc_q;
  logic [9:0] count_q;
  logic busy_q, valid;
  step_t step;

  always_comb begin
    unique case (pc_q)
      // (R0, R1) = (infinity, P), so that leading zeros need no special case.
      0:       step = {X0, ONE, ONE, ZERO};
      1:       step = {Z0, ZERO, ZERO, ZERO};
      2:       step = {X1, PX, ONE, ZERO};
      3:       step = {Z1, ONE, ONE, ZERO};
      // R1 = R0 + R1
      4:       step = {T, X0, Z1, ZERO};
      5:       step = {U, X1, Z0, ZERO};
      6:       step = {Z1, T, ONE, U};
      7:       step = {Z1, Z1, Z1, ZERO};
      8:       step = {T, T, U, ZERO};
      9:       step = {X1, PX, Z1, T};
      // R0 = 2 R0
      10:      step = {X0, X0, X0, ZERO};
      11:      step = {Z0, Z0, Z0, ZERO};
      12:      step = {T, Z0, Z0, ZERO};
      13:      step = {Z0, X0, Z0, ZERO};
      14:      step = {T, T, B, ZERO};
      15:      step = {X0, X0, X0, T};
      // V = 1/(x Z0 Z1), by Fermat's theorem
      16:      step = {U, Z0, Z1, ZERO};
      17:      step = {W, PX, U, ZERO};
      18:      step = {V, W, ONE, ZERO};
      19:      step = {V, V, V, ZERO};
      20:      step = {V, V, W, ZERO};
      21:      step = {V, V, V, ZERO};
      // (W, T) = R0, whose y follows from P and the two x
      22:      step = {T, PX, Z1, ZERO};
      23:      step = {W, X0, T, ZERO};
      24:      step = {W, W, V, ZERO};
      25:      step = {T, T, ONE, X1};
      26:      step = {X0, PX, Z0, X0};
      27:      step = {T, X0, T, ZERO};
      28:      step = {X1, PX, PX, PY};
      29:      step = {T, X1, U, T};
      30:      step = {T, T, V, ZERO};
      31:      step = {X1, W, ONE, PX};
      default: step = {T, X1, T, PY};
    endcase
  end

  assign phase = pc_q < Ladder ? 0 : pc_q < Inversion ? 1 : pc_q < Recovery ? 2 : 3;

  // A set bit of k exchanges the names of R0 and R1.
  logic swapped;
  assign swapped = phase == 1 && k[ScalarBits-1-32'(count_q)];

  element_t registers_q[8], product;

  function automatic logic [2:0] address(operand_e name);
    return name[2:0] ^ 3'(swapped && name <= Z1);
  endfunction

  function automatic element_t value(operand_e name);
    case (name)
      ZERO:    return '0;
      ONE:     return 1;
      PX:      return from_port(px);
      PY:      return from_port(py);
      B:       return from_port(CurveB);
      default: return registers_q[address(name)];
    endcase
  endfunction

  multiplier #(.DIGIT(DIGIT)) u_multiplier (
      .clk_i    (clk),
      .enable_i (busy_q),
      .a_i      (value(step.a)),
      .b_i      (value(step.b)),
      .product_o(product),
      .valid_o  (valid)
  );

  always_ff @(posedge clk) begin
    if (rst || start) begin
      {busy_q, done, pc_q, count_q} <= {!rst, 1'b0, 6'd0, 10'd0};
    end else if (busy_q && valid) begin
      registers_q[address(step.d)] <= product ^ value(step.c);
      pc_q <= pc_q + 1;
      if (pc_q == Inversion - 1 || pc_q == Power + 1) begin
        count_q <= count_q + 1;
        if (32'(count_q) + 1 == (phase == 1 ? ScalarBits : Halves * Degree - 2)) count_q <= 0;
        else pc_q <= phase == 1 ? Ladder : Power;
      end
      if (pc_q == Last) {busy_q, done} <= 2'b01;
    end
  end

  // For k = n - 1, R1 is infinity and the result is -P.
  assign qx = registers_q[Z1[2:0]] == '0 ? px : to_port(registers_q[W[2:0]]);
  assign qy = registers_q[Z1[2:0]] == '0 ? px ^ py : to_port(registers_q[T[2:0]]);
endmodule
