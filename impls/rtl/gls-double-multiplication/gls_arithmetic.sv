// The arithmetic unit: four multipliers and the temporaries of Algorithm 4.
//
// Subtract comes before the chain. With Q = psi(P) = (x', y'), it leaves P - Q in difference_o:
//
//   x(P - Q) = (x (y' + x' + x'^2) + x' (y + x^2)) / (x + x')^2
//
// Norm, Invert and Divide come after it, and take P1 = (X : Z) back to the curve E':
//
//   x = X Z^q / (a1^2 Z Z^q), where the norm Z Z^q lies in GF(q)
module gls_arithmetic
  import gls_pkg::*;
#(
  parameter int Digit = 5
) (
  input  logic     clk_i,
  input  logic     rst_i,
  input  op_e      op_i,
  output logic     busy_o,

  input  element_t x_i,
  input  element_t y_i,
  input  logic     negate_q_i,
  output point_t   difference_o,

  input  point_t   p1_i,
  input  point_t   p2_i,
  input  point_t   p0_i,
  output point_t   sum_o,
  output point_t   double_o,

  output element_t x_o
);

  element_t   t1_q, t2_q, t3_q;
  element_t   a[4], b[4], product[4];
  logic [3:0] start, busy;

  // Squarers

  element_t t1_squared, t2_squared, t3_squared, z4, x_squared;

  quadratic_squarer u_t1_squared (.a_i(t1_q),       .square_o(t1_squared));
  quadratic_squarer u_t2_squared (.a_i(t2_q),       .square_o(t2_squared));
  quadratic_squarer u_t3_squared (.a_i(t3_q),       .square_o(t3_squared));
  quadratic_squarer u_z4         (.a_i(product[3]), .square_o(z4));
  quadratic_squarer u_x_squared  (.a_i(x_i),        .square_o(x_squared));

  // The factors of Subtract. y' + x' = y^q + u x', and negating Q adds x' to it.

  element_t qx, p_term, q_term;

  assign qx     = conjugate(x_i);
  assign p_term = y_i ^ x_squared;
  assign q_term = conjugate(p_term) ^ times_u(qx) ^ (negate_q_i ? qx : '0);

  // Multipliers, one of which the inverter borrows

  logic  inverting, inverter_multiply;
  base_t inverter_a, inverter_b, inverse;

  for (genvar i = 0; i < 4; i++) begin : gen_multiplier
    karatsuba_multiplier #(.Digit(Digit)) u_multiplier (
      .clk_i,
      .rst_i,
      .start_i  (start[i]),
      .a_i      (a[i]),
      .b_i      (b[i]),
      .busy_o   (busy[i]),
      .product_o(product[i])
    );
  end

  itoh_tsujii_inverter #(.M(M), .K(K), .Links(InversionLinks), .Chain(InversionChain)) u_inverter (
    .clk_i,
    .rst_i,
    .start_i      (op_i == Invert),
    .busy_o       (inverting),
    .inverse_o    (inverse),
    .multiply_o   (inverter_multiply),
    .a_o          (inverter_a),
    .b_o          (inverter_b),
    .multiplying_i(busy[2]),
    .product_i    (product[2].low)
  );

  assign busy_o = |busy || inverting;

  always_comb begin
    unique case (op_i)
      Subtract:       start = 4'b0111;
      Step2:          start = 4'b1111;
      Step6:          start = 4'b1011;
      Norm:           start = 4'b1100;
      Invert, Divide: start = 4'b1000;
      default:        start = {1'b0, inverter_multiply, 2'b00};
    endcase

    unique case (op_i)
      Subtract: {a[0], b[0]} = {x_i, q_term};
      Step6:    {a[0], b[0]} = {p0_i.x, t2_q};
      default:  {a[0], b[0]} = {t1_q, t2_q};  // Step2
    endcase

    unique case (op_i)
      Subtract: {a[1], b[1]} = {qx, p_term};
      Step6:    {a[1], b[1]} = {p0_i.z, t3_q};
      default:  {a[1], b[1]} = {p1_i.x, p2_i.x};  // Step2
    endcase

    unique case (op_i)
      Subtract: {a[2], b[2]} = {InverseA1Squared, element_t'(x_squared.high)};  // (x + x')^2
      Step2:    {a[2], b[2]} = {p1_i.z, p2_i.z};
      Norm:     {a[2], b[2]} = {p1_i.z, conjugate(p1_i.z)};
      default:  {a[2], b[2]} = {element_t'(inverter_a), element_t'(inverter_b)};
    endcase

    unique case (op_i)
      Step6:   {a[3], b[3]} = {A1, product[3]};
      Norm:    {a[3], b[3]} = {p1_i.x, conjugate(p1_i.z)};
      Invert:  {a[3], b[3]} = {InverseA1Squared, product[3]};
      Divide:  {a[3], b[3]} = {element_t'(inverse), product[3]};
      default: {a[3], b[3]} = {p1_i.x, p1_i.z};  // Step2
    endcase
  end

  always_ff @(posedge clk_i) begin
    unique case (op_i)
      Step1:   {t1_q, t2_q} <= {p1_i.x ^ p1_i.z, p2_i.x ^ p2_i.z};
      Step3:   t3_q <= product[1] ^ product[2];
      Step4:   t2_q <= product[0] ^ t3_q;
      Step5:   {t1_q, t2_q, t3_q} <= {t1_squared, t2_squared, t3_squared};
      default: ;
    endcase
  end

  assign difference_o = '{x: product[0] ^ product[1], z: product[2]};
  assign double_o     = '{x: t1_squared, z: z4};
  assign x_o          = product[3];

  // The addition gives (0 : 0) for equal points, which multiplying by an even d meets.
  assign sum_o = p0_i.z == '0 ? double_o : '{x: product[1], z: product[0]};

endmodule
