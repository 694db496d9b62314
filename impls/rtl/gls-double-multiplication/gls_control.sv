// The control unit: the decomposition, P - Q, Algorithm 4 for each rule, then the affine result.
//
// An operation takes one cycle, and waits while another unit is busy.
module gls_control
  import gls_pkg::*;
#(
  parameter bit Hardened = 1'b0
) (
  input  logic   clk_i,
  input  logic   rst_i,
  input  logic   start_i,
  input  logic   busy_i,
  input  rule_e  rule_i,
  input  logic   last_rule_i,
  output op_e    op_o,
  output phase_e phase_o,
  output logic   done_o
);

  // Every rule at least halves de, which starts below 2^253 and is g^2 when d = e = g. That leaves
  // room for Sum and, if g > 1, for the log2(g) rules and the second Sum that multiply by g.
  localparam int MostSteps = 253;

  op_e        next_q, next_d;
  logic [7:0] step_q;
  logic       closing_q, last_step;

  assign op_o      = busy_i ? Nothing : next_q;
  assign last_step = Hardened ? step_q == 8'(MostSteps - 1) : last_rule_i;

  always_comb begin
    unique case (op_o)
      Nothing: next_d = start_i ? Decompose : next_q;
      Store:   next_d = last_step ? Norm : Step1;
      Finish:  next_d = Nothing;
      default: next_d = op_e'(next_q + 1'b1);
    endcase
  end

  always_ff @(posedge clk_i) begin
    next_q <= rst_i ? Nothing : next_d;
    if (rst_i || start_i) done_o <= 1'b0;
    else if (op_o == Finish) done_o <= 1'b1;
  end

  always_ff @(posedge clk_i) begin
    if (op_o == Load) begin
      step_q    <= '0;
      closing_q <= 1'b0;
    end else if (op_o == Store) begin
      step_q <= step_q + 1'b1;
      if (rule_i == Sum) closing_q <= 1'b1;
    end
  end

  // The hardened core does not tell where the chain ends.
  always_comb begin
    if (next_q <= Subtract) phase_o = PhaseDecomposition;
    else if (next_q == Load) phase_o = PhaseDifference;
    else if (next_q <= Store) phase_o = closing_q && !Hardened ? PhaseClosing : PhaseChain;
    else phase_o = PhaseInversion;
  end

endmodule
