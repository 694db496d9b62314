// Steps through the program: jumps, one level of calls, counted repetition, and the phase.
module koblitz_sequencer
  import koblitz_pkg::*;
(
  input  logic   clk_i,
  input  logic   rst_i,
  input  op_e    op_i,
  input  pc_t    target_i,
  input  count_t repeats_i,
  input  logic   condition_i,
  input  logic   finish_i,     // the instruction's last cycle
  output pc_t    pc_o,
  output logic   repeating_o,  // a squaring after the first of its instruction
  output phase_e phase_o
);

  pc_t pc_d, pc_q, link_q, following;
  count_t count_d, count_q;
  phase_e phase_q;
  logic again;

  assign following = pc_q + 1'b1;
  assign again = count_q != repeats_i;

  always_comb begin
    pc_d = following;
    count_d = count_q;
    unique case (op_i)
      OpEnter:  count_d = '0;
      OpJump:   if (condition_i) pc_d = target_i;
      OpCall:   pc_d = target_i;
      OpReturn: pc_d = link_q;
      OpLoop:   if (again) {pc_d, count_d} = {target_i, count_q + 1'b1};
      OpSquare: if (again) {pc_d, count_d} = {pc_q, count_q + 1'b1};
                else count_d = '0;
      default: ;
    endcase
  end

  always_ff @(posedge clk_i) begin
    if (finish_i) begin
      pc_q <= pc_d;
      count_q <= count_d;
    end
    if (op_i == OpCall) link_q <= following;
    if (op_i == OpEnter) phase_q <= phase_e'(target_i[2:0]);
    if (rst_i) begin
      pc_q <= '0;
      phase_q <= Transfer;
    end
  end

  assign pc_o = pc_q;
  assign repeating_o = op_i == OpSquare && count_q != '0;
  assign phase_o = phase_q;

endmodule
