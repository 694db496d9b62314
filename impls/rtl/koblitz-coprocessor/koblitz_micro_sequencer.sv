// Steps through the microcode, and keeps the word indices that its loops run over.
module koblitz_micro_sequencer
  import koblitz_pkg::*;
(
  input  logic      clk_i,
  input  logic      rst_i,
  input  index_t    first_i_i,  // the indices at the start of this instruction
  input  index_t    first_j_i,
  input  step_e     step_i,
  input  flow_e     flow_i,
  input  micro_pc_t target_i,
  input  logic      last_i,
  output micro_pc_t micro_pc_o,
  output logic      finish_o,
  output index_t    i_o,
  output index_t    j_o
);

  localparam index_t Top = index_t'(Words - 1);

  micro_pc_t micro_pc_q;
  index_t i_d, i_q, j_d, j_q, upper, lower;
  logic taken;

  always_comb begin
    unique case (flow_i)
      Goto:            taken = 1'b1;
      UntilI0:         taken = i_q != 0;
      UntilJ0:         taken = j_q != 0;
      UntilColumnEnds: taken = i_q != 0 && j_q != Top;
      default:         taken = 1'b0;
    endcase
  end

  assign finish_o = last_i && !taken;

  // A column that ends at (i, 17) is followed by one from (17, i - 1), and one that ends at (0, j)
  // by one from (j - 1, 0). One decrementer serves both, and the plain step.
  assign upper = step_i == NextColumn && i_q == 0 ? j_q : i_q;
  assign lower = upper == 0 ? Top : upper - 1'b1;

  always_comb begin
    {i_d, j_d} = {i_q, j_q};
    if (micro_pc_q == 0) {i_d, j_d} = {first_i_i, first_j_i};
    else if (step_i == NextColumn) {i_d, j_d} = i_q == 0 ? {lower, index_t'(0)} : {Top, lower};
    else if (step_i == Step && (taken || flow_i != UntilColumnEnds)) begin
      {i_d, j_d} = {lower, j_q + 1'b1};
    end
  end

  always_ff @(posedge clk_i) begin
    if (rst_i || finish_o) micro_pc_q <= '0;
    else micro_pc_q <= taken ? target_i : micro_pc_q + 1'b1;
    i_q <= i_d;
    j_q <= j_d;
  end

  assign micro_pc_o = micro_pc_q;
  assign i_o = i_q;
  assign j_o = j_q;

endmodule
