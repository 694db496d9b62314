// The coprocessor, with a view of the instruction that it is running.
module coprocessor_probe #(
  parameter int Hardened = 0
) (
  input  logic         clk,
  input  logic         rst,
  input  logic         start,
  input  logic [287:0] k,
  input  logic [287:0] px,
  input  logic [287:0] py,
  input  logic [287:0] rnd,
  output logic         done,
  output logic [287:0] qx,
  output logic [287:0] qy,
  output logic [2:0]   phase,
  output logic [3:0]   opcode,
  output logic         finish
);

  koblitz_top #(.Hardened(Hardened)) u_top (.*);

  assign opcode = u_top.u_core.instruction.op;
  assign finish = u_top.u_core.finish;

endmodule
