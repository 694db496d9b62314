// The microcode: each arithmetic instruction as a sequence of accesses to the RAM.
//
// A word that is read arrives in the next cycle, and can be part of what that cycle writes.
// Products are formed from the top column down, so the destination may be one of the operands.
module koblitz_microcode
  import koblitz_pkg::*;
(
  input  micro_pc_t micro_pc_i,
  input  op_e       op_i,
  output micro_t    micro_o
);

  localparam micro_pc_t Dispatch = 0;
  localparam micro_pc_t Combine = Dispatch + 1;
  localparam micro_pc_t Copy = Combine + 3;
  localparam micro_pc_t Halve = Copy + 2;
  localparam micro_pc_t Inspect = Halve + 2;
  localparam micro_pc_t Multiply = Inspect + 3;
  localparam micro_pc_t Square = Multiply + 7;
  localparam micro_pc_t Reduce = Square + 8;

  // A line of microcode is the OR of an access and any of the modifiers below it.
  function automatic micro_t read(operand_e operand, word_e word, factor_e factor);
    read = '0;
    read.access = Read;
    read.operand = operand;
    read.word = word;
    read.factor = factor;
  endfunction

  function automatic micro_t write(operand_e operand, word_e word, result_e result);
    write = '0;
    write.access = Write;
    write.operand = operand;
    write.word = word;
    write.result = result;
  endfunction

  function automatic micro_t move(step_e step);
    move = '0;
    move.step = step;
  endfunction

  function automatic micro_t go(flow_e flow, micro_pc_t target);
    go = '0;
    go.flow = flow;
    go.target = target;
  endfunction

  localparam micro_t Shift = '0;  // without an access, the accumulator only moves up a word
  localparam micro_t Last = 1;

  micro_t dispatch;

  always_comb begin
    unique case (op_i)
      OpXor, OpAdd, OpSubtract, OpAddSigned: dispatch = go(Goto, Combine);
      OpSelect:                              dispatch = go(Goto, Copy);
      OpHalve:                               dispatch = go(Goto, Halve);
      OpPsi, OpParity:                       dispatch = go(Goto, Inspect);
      OpMultiply:                            dispatch = go(Goto, Multiply);
      OpSquare:                              dispatch = go(Goto, Square);
      default:                               dispatch = Last;
    endcase
  end

  micro_t m;

  always_comb begin
    unique case (micro_pc_i)
      Combine + 0:  m = read(OfA, AtJ, By0);
      Combine + 1:  m = read(OfB, AtJ, ByPrevious);
      Combine + 2:  m = write(OfDst, AtJ, Sum) | move(Step) | go(UntilI0, Combine) | Last;

      Copy + 0:     m = read(OfSelected, AtJ, By0);
      Copy + 1:     m = write(OfDst, AtJ, Sum) | move(Step) | go(UntilI0, Copy) | Last;

      // Times x^15 and down a word is down a bit.
      Halve + 0:    m = read(OfA, AtI, ByX15);
      Halve + 1:    m = write(OfDst, AtI, Product) | move(Step) | go(UntilI0, Halve) | Last;

      // Shows the lowest words to the flags.
      Inspect + 0:  m = read(OfB, AtJ, By0);
      Inspect + 1:  m = read(OfA, AtJ, ByPrevious);
      Inspect + 2:  m = Shift | Last;

      // The comb. Column i + j completes word i + j + 1 of the product: words 35 to 18 go to
      // Quotient[18..1], and words 17 to 0 to the destination.
      Multiply + 0: m = read(OfA, AtI, By0);
      Multiply + 1: m = read(OfB, AtJ, ByPrevious) | move(Step) | go(UntilColumnEnds, Multiply);
      Multiply + 2: m = write(OfQuotient, AboveI, Product) | move(NextColumn)
                        | go(UntilI0, Multiply);
      Multiply + 3: m = read(OfA, AtI, By0);
      Multiply + 4: m = read(OfB, AtJ, ByPrevious) | move(Step) | go(UntilColumnEnds, Multiply + 3);
      Multiply + 5: m = write(OfDst, AboveJ, Product) | move(NextColumn)
                        | go(UntilJ0, Multiply + 3);
      Multiply + 6: m = write(OfDst, At0, Product) | go(Goto, Reduce);

      // Each word times itself is two words of the square, which go to the same places.
      Square + 0:   m = read(OfA, AtUpperHalfI, By0);
      Square + 1:   m = read(OfA, AtUpperHalfI, ByPrevious);
      Square + 2:   m = write(OfQuotient, AboveI, Product) | move(Step);
      Square + 3:   m = write(OfQuotient, AboveI, Product) | move(Step) | go(UntilI0, Square);
      Square + 4:   m = read(OfA, AtHalfI, By0);
      Square + 5:   m = read(OfA, AtHalfI, ByPrevious);
      Square + 6:   m = write(OfDst, AtI, Product) | move(Step);
      Square + 7:   m = write(OfDst, AtI, Product) | move(Step) | go(UntilI0, Square + 4);

      // Long division by f: column i is dst[i] + Quotient[i + 1] FoldLow + Quotient[i] FoldHigh.
      // Column 18 holds word 18, which is Quotient[1], and is too short to reach word 19.
      Reduce + 0:   m = read(OfQuotient, AboveI, ByFoldHigh);
      Reduce + 1:   m = read(OfQuotient, At1, By1);
      Reduce + 2:   m = Shift;
      // Column 17 completes word 18.
      Reduce + 3:   m = read(OfQuotient, AboveI, ByFoldLow);
      Reduce + 4:   m = read(OfQuotient, AtI, ByFoldHigh);
      Reduce + 5:   m = read(OfDst, AtI, By1);
      Reduce + 6:   m = write(OfQuotient, At1, Product) | move(Step);
      // Column 16 completes word 17, whose top five bits are the last of the quotient.
      Reduce + 7:   m = read(OfQuotient, AboveI, ByFoldLow);
      Reduce + 8:   m = read(OfQuotient, AtI, ByFoldHigh);
      Reduce + 9:   m = read(OfDst, AtI, By1);
      Reduce + 10:  m = write(OfQuotient, At0, Overflow);
      Reduce + 11:  m = write(OfDst, AboveI, BelowTop) | move(Step);
      // Columns 15 to 0.
      Reduce + 12:  m = read(OfQuotient, AboveI, ByFoldLow);
      Reduce + 13:  m = read(OfQuotient, AtI, ByFoldHigh);
      Reduce + 14:  m = read(OfDst, AtI, By1);
      Reduce + 15:  m = write(OfDst, AboveI, Product) | move(Step) | go(UntilI0, Reduce + 12);
      // Column -1, whose lower word is zero.
      Reduce + 16:  m = read(OfQuotient, At0, ByFoldLow);
      Reduce + 17:  m = write(OfDst, At0, Product) | Last;

      default:      m = dispatch;
    endcase
  end

  assign micro_o = m;

endmodule
