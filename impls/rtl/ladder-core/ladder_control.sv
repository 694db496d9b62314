// The control unit: Algorithm 3 for each of the 256 bits of k, then the affine result.
//
// An operation takes one cycle, and waits until the multipliers and the inverter are free.
module ladder_control
  import ladder_pkg::*;
(
  input  logic                  clk_i,
  input  logic                  rst_i,
  input  logic                  start_i,
  input  logic [ScalarBits-1:0] k_i,
  input  logic                  multiplying_i,
  input  logic                  inverting_i,
  output op_e                   op_o,
  output logic                  bit_o,
  output phase_e                phase_o,
  output logic                  done_o
);

  op_e                           next_q, next_d;
  logic [$clog2(ScalarBits)-1:0] index_q, index_d;

  assign op_o = multiplying_i || inverting_i ? Nothing : next_q;

  always_comb begin
    next_d  = op_e'(next_q + 1'b1);
    index_d = index_q;
    unique case (op_o)
      Nothing: next_d = start_i ? Load : next_q;
      Load:    index_d = '1;
      Step6: begin
        index_d = index_q - 1'b1;
        if (index_q != '0) next_d = Step1;
      end
      Finish:  next_d = Nothing;
      default: ;
    endcase
  end

  always_ff @(posedge clk_i) begin
    next_q  <= rst_i ? Nothing : next_d;
    index_q <= index_d;
    bit_o   <= k_i[index_d];
    if (rst_i || start_i) done_o <= 1'b0;
    else if (op_o == Finish) done_o <= 1'b1;
  end

  assign phase_o = inverting_i ? PhaseInversion : next_q > Step6 ? PhaseRecovery : PhaseLadder;

endmodule
