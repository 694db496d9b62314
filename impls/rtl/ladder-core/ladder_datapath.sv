// Three multipliers and the registers of Algorithm 3.
//
// The ladder keeps R1 - R0 = P = (x, y), and starts from R0 = infinity so that every scalar takes
// as many steps. A bit doubles R[bit], the algorithm's P2, and puts the sum in the other point.
//
// Lopez and Dahab's formula then gives kP = R0 = (x0, y0) with one inversion:
//
//   D  = x Z0 Z1      N  = (X0 + x Z0)(X1 + x Z1) + (x^2 + y) Z0 Z1
//   x0 = x X0 Z1 / D  y0 = (x + x0) N / D + y
module ladder_datapath
  import ladder_pkg::*;
#(
  parameter int Digit = 8
) (
  input  logic     clk_i,
  input  logic     rst_i,
  input  op_e      op_i,
  input  logic     bit_i,
  input  element_t x_i,
  input  element_t y_i,
  output logic     multiplying_o,
  output logic     inverting_o,
  output element_t x_o,
  output element_t y_o
);

  point_t     r0_q, r1_q, p2;
  element_t   t1_q, t3_q, t4_q, t5_q;
  element_t   a[3], b[3], product[3];
  logic [2:0] start, busy;

  assign p2 = bit_i ? r1_q : r0_q;

  // Squarers

  element_t x2_squared, x2_fourth, z2_squared, z2_fourth, t1_squared, t3_squared, x_squared;

  field_squarer #(.M(M), .K(K)) u_x2_squared (.a_i(p2.x),       .square_o(x2_squared));
  field_squarer #(.M(M), .K(K)) u_x2_fourth  (.a_i(x2_squared), .square_o(x2_fourth));
  field_squarer #(.M(M), .K(K)) u_z2_squared (.a_i(p2.z),       .square_o(z2_squared));
  field_squarer #(.M(M), .K(K)) u_z2_fourth  (.a_i(z2_squared), .square_o(z2_fourth));
  field_squarer #(.M(M), .K(K)) u_t1_squared (.a_i(t1_q),       .square_o(t1_squared));
  field_squarer #(.M(M), .K(K)) u_t3_squared (.a_i(product[2]), .square_o(t3_squared));
  field_squarer #(.M(M), .K(K)) u_x_squared  (.a_i(x_i),        .square_o(x_squared));

  // Multipliers, the last of which the inverter borrows

  logic     inverter_multiply;
  element_t inverter_a, inverter_b, inverse;

  for (genvar i = 0; i < 3; i++) begin : gen_multiplier
    digit_serial_multiplier #(.M(M), .K(K), .Digit(Digit)) u_multiplier (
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
    .busy_o       (inverting_o),
    .inverse_o    (inverse),
    .multiply_o   (inverter_multiply),
    .a_o          (inverter_a),
    .b_o          (inverter_b),
    .multiplying_i(busy[2]),
    .product_i    (product[2])
  );

  assign multiplying_o = |busy;

  always_comb begin
    unique case (op_i)
      Step1, Step4, Recover1, Recover2: start = 3'b111;
      Recover3, Invert:                 start = 3'b001;
      Divide:                           start = 3'b011;
      Recover4:                         start = 3'b010;
      default:                          start = {inverter_multiply, 2'b00};
    endcase

    unique case (op_i)
      Step4:    {a[0], b[0]} = {x_i, t1_q};
      Recover1: {a[0], b[0]} = {x_i, r0_q.z};
      Recover2: {a[0], b[0]} = {r0_q.x ^ product[0], r1_q.x ^ product[1]};
      Invert:   {a[0], b[0]} = {x_i, product[0]};
      Divide:   {a[0], b[0]} = {inverse, product[0]};
      default:  {a[0], b[0]} = {r0_q.x, r1_q.z};  // Step1, Recover3
    endcase

    unique case (op_i)
      Step4:    {a[1], b[1]} = {product[0], product[1]};
      Recover1: {a[1], b[1]} = {x_i, r1_q.z};
      Recover2: {a[1], b[1]} = {x_squared ^ y_i, product[2]};
      Divide:   {a[1], b[1]} = {inverse, t1_q};
      Recover4: {a[1], b[1]} = {x_i ^ product[0], product[1]};
      default:  {a[1], b[1]} = {r1_q.x, r0_q.z};  // Step1
    endcase

    unique case (op_i)
      Step1:    {a[2], b[2]} = {p2.x, p2.z};
      Step4:    {a[2], b[2]} = {B, t5_q};
      Recover1: {a[2], b[2]} = {r0_q.z, r1_q.z};
      Recover2: {a[2], b[2]} = {x_i, product[2]};
      default:  {a[2], b[2]} = {inverter_a, inverter_b};
    endcase
  end

  // Registers

  // k = n - 1 leaves R1 at infinity and both products zero. Adding x to each gives -P.
  element_t correction;
  assign correction = r1_q.z == '0 ? x_i : '0;

  always_ff @(posedge clk_i) begin
    unique case (op_i)
      Load: begin
        r0_q <= '{x: element_t'(1), z: '0};
        r1_q <= '{x: x_i, z: element_t'(1)};
      end
      Step1: {t4_q, t5_q} <= {x2_fourth, z2_fourth};
      Step2, Recover3: t1_q <= product[0] ^ product[1];
      Step3: {t1_q, t3_q} <= {t1_squared, t3_squared};
      Step4: {r0_q.z, r1_q.z} <= bit_i ? {t1_q, t3_q} : {t3_q, t1_q};
      Step5: {t1_q, t5_q} <= {product[0] ^ product[1], product[2] ^ t4_q};
      Step6: {r0_q.x, r1_q.x} <= bit_i ? {t1_q, t5_q} : {t5_q, t1_q};
      Finish: {t3_q, t4_q} <= {product[0] ^ correction, product[1] ^ y_i ^ correction};
      default: ;
    endcase
  end

  assign x_o = t3_q;
  assign y_o = t4_q;

endmodule
