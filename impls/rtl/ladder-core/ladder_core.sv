// kP on a generic binary curve over GF(2^257), by Montgomery's ladder on three multipliers.
//
// From Azarderakhsh and Karabina, "A new double point multiplication method and its implementation
// on binary elliptic curves with endomorphisms", sections 4.1 and 5.
module ladder_core
  import ladder_pkg::*;
#(
  parameter int Digit = 8
) (
  input  logic                  clk,
  input  logic                  rst,
  input  logic                  start,
  input  logic [ScalarBits-1:0] k,
  input  logic [M-1:0]          px,
  input  logic [M-1:0]          py,
  output logic                  done,
  output logic [M-1:0]          qx,
  output logic [M-1:0]          qy,
  output logic [1:0]            phase
);

  op_e  op;
  logic scalar_bit, multiplying, inverting;

  ladder_control u_control (
    .clk_i        (clk),
    .rst_i        (rst),
    .start_i      (start),
    .k_i          (k),
    .multiplying_i(multiplying),
    .inverting_i  (inverting),
    .op_o         (op),
    .bit_o        (scalar_bit),
    .phase_o      (phase),
    .done_o       (done)
  );

  ladder_datapath #(.Digit(Digit)) u_datapath (
    .clk_i        (clk),
    .rst_i        (rst),
    .op_i         (op),
    .bit_i        (scalar_bit),
    .x_i          (px),
    .y_i          (py),
    .multiplying_o(multiplying),
    .inverting_o  (inverting),
    .x_o          (qx),
    .y_o          (qy)
  );

endmodule
