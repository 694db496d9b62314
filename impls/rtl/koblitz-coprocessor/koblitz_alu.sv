// The 16-bit datapath: a carry-less multiplier with its accumulator, and an adder.
//
// Both take the word that the RAM delivers and one register, the factor. The accumulator adds
// their product in every cycle; a factor of zero is what makes it wait.
module koblitz_alu
  import koblitz_pkg::*;
(
  input  logic    clk_i,
  input  op_e     op_i,
  input  logic    condition_i,
  input  access_e access_i,
  input  factor_e factor_i,
  input  result_e result_i,
  input  logic    first_i,  // of the words that this instruction writes
  input  logic    last_i,
  input  word_t   word_i,
  output word_t   word_o,
  output logic    previous_odd_o
);

  localparam word_t TopMask = word_t'((1 << TopBits) - 1);

  word_t factor_d, factor_q;
  logic [31:0] total, accumulator_q;

  always_comb begin
    unique case (factor_i)
      ByPrevious: factor_d = word_i;
      By1:        factor_d = 16'h0001;
      ByX15:      factor_d = 16'h8000;
      ByFoldLow:  factor_d = 16'h1420;
      ByFoldHigh: factor_d = 16'h0002;
      default:    factor_d = '0;
    endcase
  end

  always_comb begin
    total = accumulator_q;
    for (int n = 0; n < 16; n++) total ^= 32'(word_t'(word_i & {16{factor_q[n]}})) << n;
  end

  logic subtract, carry_in, carry_out, carry_q;
  word_t addend, sum;

  assign subtract = op_i == OpSubtract || op_i == OpAddSigned && condition_i;
  assign carry_in = first_i ? subtract && !(op_i == OpSubtract && condition_i) : carry_q;
  assign addend = word_i ^ {16{subtract}};

  always_comb begin
    {carry_out, sum} = 17'(factor_q) + 17'(addend) + 17'(carry_in);
    if (op_i == OpXor) sum = factor_q ^ addend;
  end

  always_comb begin
    word_o = result_i == Sum ? sum : total[31:16];
    if (result_i == BelowTop || op_i == OpXor && last_i) word_o &= TopMask;
    if (result_i == Overflow) word_o &= ~TopMask;
    // Sums are written from the lowest word up, and halves from the sign down.
    if (op_i inside {OpXor, OpAdd} && first_i || op_i == OpHalve && last_i) begin
      word_o[0] |= condition_i;
    end
    if (op_i == OpHalve && first_i) word_o[15] = word_i[15];
  end

  always_ff @(posedge clk_i) begin
    factor_q <= factor_d;
    accumulator_q <= access_i == Read || result_i == Overflow ? total : total << 16;
    if (access_i == Write) carry_q <= carry_out;
  end

  assign previous_odd_o = factor_q[0];

endmodule
