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
  localparam micro_pc_t Length = Reduce + 18;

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

  typedef micro_t [Length-1:0] rom_t;

  function automatic rom_t assemble();
    rom_t rom = '0;

    rom[Combine + 0] = read(OfA, AtJ, By0);
    rom[Combine + 1] = read(OfB, AtJ, ByPrevious);
    rom[Combine + 2] = write(OfDst, AtJ, Sum) | move(Step) | go(UntilI0, Combine) | Last;

    rom[Copy + 0] = read(OfSelected, AtJ, By0);
    rom[Copy + 1] = write(OfDst, AtJ, Sum) | move(Step) | go(UntilI0, Copy) | Last;

    // Times x^15 and down a word is down a bit.
    rom[Halve + 0] = read(OfA, AtI, ByX15);
    rom[Halve + 1] = write(OfDst, AtI, Product) | move(Step) | go(UntilI0, Halve) | Last;

    // Shows the lowest words to the flags.
    rom[Inspect + 0] = read(OfB, AtJ, By0);
    rom[Inspect + 1] = read(OfA, AtJ, ByPrevious);
    rom[Inspect + 2] = Shift | Last;

    // The comb. Column i + j completes word i + j + 1 of the product: words 35 to 18 go to
    // Quotient[18..1], and words 17 to 0 to the destination.
    rom[Multiply + 0] = read(OfA, AtI, By0);
    rom[Multiply + 1] = read(OfB, AtJ, ByPrevious) | move(Step) | go(UntilColumnEnds, Multiply);
    rom[Multiply + 2] = write(OfQuotient, AboveI, Product) | move(NextColumn)
                      | go(UntilI0, Multiply);
    rom[Multiply + 3] = read(OfA, AtI, By0);
    rom[Multiply + 4] = read(OfB, AtJ, ByPrevious) | move(Step) | go(UntilColumnEnds, Multiply + 3);
    rom[Multiply + 5] = write(OfDst, AboveJ, Product) | move(NextColumn)
                      | go(UntilJ0, Multiply + 3);
    rom[Multiply + 6] = write(OfDst, At0, Product) | go(Goto, Reduce);

    // Each word times itself is two words of the square, which go to the same places.
    rom[Square + 0] = read(OfA, AtUpperHalfI, By0);
    rom[Square + 1] = read(OfA, AtUpperHalfI, ByPrevious);
    rom[Square + 2] = write(OfQuotient, AboveI, Product) | move(Step);
    rom[Square + 3] = write(OfQuotient, AboveI, Product) | move(Step) | go(UntilI0, Square);
    rom[Square + 4] = read(OfA, AtHalfI, By0);
    rom[Square + 5] = read(OfA, AtHalfI, ByPrevious);
    rom[Square + 6] = write(OfDst, AtI, Product) | move(Step);
    rom[Square + 7] = write(OfDst, AtI, Product) | move(Step) | go(UntilI0, Square + 4);

    // Long division by f: column i is dst[i] + Quotient[i + 1] FoldLow + Quotient[i] FoldHigh.
    // Column 18 holds word 18, which is Quotient[1], and is too short to reach word 19.
    rom[Reduce + 0] = read(OfQuotient, AboveI, ByFoldHigh);
    rom[Reduce + 1] = read(OfQuotient, At1, By1);
    rom[Reduce + 2] = Shift;
    // Column 17 completes word 18.
    rom[Reduce + 3] = read(OfQuotient, AboveI, ByFoldLow);
    rom[Reduce + 4] = read(OfQuotient, AtI, ByFoldHigh);
    rom[Reduce + 5] = read(OfDst, AtI, By1);
    rom[Reduce + 6] = write(OfQuotient, At1, Product) | move(Step);
    // Column 16 completes word 17, whose top five bits are the last of the quotient.
    rom[Reduce + 7] = read(OfQuotient, AboveI, ByFoldLow);
    rom[Reduce + 8] = read(OfQuotient, AtI, ByFoldHigh);
    rom[Reduce + 9] = read(OfDst, AtI, By1);
    rom[Reduce + 10] = write(OfQuotient, At0, Overflow);
    rom[Reduce + 11] = write(OfDst, AboveI, BelowTop) | move(Step);
    // Columns 15 to 0.
    rom[Reduce + 12] = read(OfQuotient, AboveI, ByFoldLow);
    rom[Reduce + 13] = read(OfQuotient, AtI, ByFoldHigh);
    rom[Reduce + 14] = read(OfDst, AtI, By1);
    rom[Reduce + 15] = write(OfDst, AboveI, Product) | move(Step) | go(UntilI0, Reduce + 12);
    // Column -1, whose lower word is zero.
    rom[Reduce + 16] = read(OfQuotient, At0, ByFoldLow);
    rom[Reduce + 17] = write(OfDst, At0, Product) | Last;

    return rom;
  endfunction

  localparam rom_t Rom = assemble();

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

  micro_pc_t line;

  assign line = micro_pc_i < Length ? micro_pc_i : Dispatch;  // bounded, as in the program ROM
  assign micro_o = line == Dispatch ? dispatch : Rom[line];

endmodule
