// The program ROM: Algorithm 5, with Algorithms 2 and 4 before it and its subroutines after it.
// A number in brackets is a line of the paper's own ROM (Table 2).
module koblitz_program
  import koblitz_pkg::*;
#(
  parameter bit Hardened = 1'b0
) (
  input  pc_t          pc_i,
  output instruction_t instruction_o
);

  // Each label is the one before it plus that part's length, which is 0 where a form lacks it.
  localparam pc_t Idle = 0;
  localparam pc_t Reduce = Idle + 1;
  localparam pc_t Divide = Reduce + 7;
  localparam pc_t Expand = Divide + 13;
  localparam pc_t NextDigit = Expand + 2;
  localparam pc_t StopTest = NextDigit + 6;
  localparam pc_t TopDigit = StopTest + (Hardened ? 0 : 6);
  localparam pc_t Pad = TopDigit + 2;
  localparam pc_t Precompute = Pad + (Hardened ? 0 : 2);
  localparam pc_t Initialise = Precompute + 24;
  localparam pc_t NextPair = Initialise + 15;
  localparam pc_t Correct = NextPair + 14;
  localparam pc_t Skip = Correct + 1;
  localparam pc_t Save = Skip + (Hardened ? 0 : 1);
  localparam pc_t AddMinus = Save + (Hardened ? 3 : 0);
  localparam pc_t Restore = AddMinus + 4;
  localparam pc_t ToAffine = Restore + (Hardened ? 3 : 0);
  localparam pc_t AddPoint = ToAffine + 8;
  localparam pc_t Formulas = AddPoint + (Hardened ? 1 : 0);
  localparam pc_t FromInfinity = Formulas + 20;
  localparam pc_t Added = FromInfinity + (Hardened ? 4 : 0);
  localparam pc_t Invert = Added + 1;

  // The conversion's integers, in two's complement, borrow the slots of later phases.
  localparam slot_e A0 = XPlus, A1 = YPlus, B0 = XMinus, B1 = YMinus, D0 = Scalar, D1 = Xp;

  // Algorithm 4 makes at least m steps. 287 are enough for every scalar below the order.
  localparam int M = 283;
  localparam int ExpansionSteps = Hardened ? 287 : M;

  // A line of the program is the OR of an operation and any of the modifiers below it.
  function automatic instruction_t binary(op_e op, slot_e dst, slot_e a, slot_e b);
    binary = '0;
    binary.op = op;
    binary.dst = dst;
    binary.a = a;
    binary.b = b;
  endfunction

  function automatic instruction_t control(op_e op, pc_t target);
    control = '0;
    control.op = op;
    control.target = target;
  endfunction

  function automatic instruction_t add(slot_e dst, slot_e a, slot_e b);
    return binary(OpXor, dst, a, b);
  endfunction

  function automatic instruction_t multiply(slot_e dst, slot_e a, slot_e b);
    return binary(OpMultiply, dst, a, b);
  endfunction

  function automatic instruction_t square(slot_e dst, slot_e a);
    return binary(OpSquare, dst, a, T1);
  endfunction

  function automatic instruction_t halve(slot_e dst, slot_e a);
    return binary(OpHalve, dst, a, T1);
  endfunction

  function automatic instruction_t select(slot_e dst, condition_e condition, slot_e a, slot_e b);
    return binary(OpSelect, dst, a, b) | given(condition);
  endfunction

  function automatic instruction_t copy(slot_e dst, slot_e b);
    return select(dst, Never, T1, b);
  endfunction

  // dst = 0 or 1. X is there from the start, so no unwritten word is read.
  function automatic instruction_t set(slot_e dst, condition_e condition);
    return add(dst, X, X) | given(condition);
  endfunction

  function automatic instruction_t push(condition_e negative);
    return binary(OpAdd, Digits, Digits, Digits) | given(negative);
  endfunction

  function automatic instruction_t psi(slot_e a, slot_e b);
    return binary(OpPsi, T1, a, b);
  endfunction

  function automatic instruction_t enter(phase_e next);
    return control(OpEnter, pc_t'(next));
  endfunction

  function automatic instruction_t jump(condition_e condition, pc_t target);
    return control(OpJump, target) | given(condition);
  endfunction

  function automatic instruction_t given(condition_e condition);
    given = '0;
    given.condition = condition;
  endfunction

  function automatic instruction_t times(int count);
    times = '0;
    times.repeats = count_t'(count - 1);
  endfunction

  function automatic instruction_t narrow(instruction_t instruction);
    narrow = instruction;
    narrow.narrow = 1'b1;
  endfunction

  localparam instruction_t Pop = halve(Digits, Digits);

  instruction_t i, own;

  always_comb begin
    unique case (pc_i)
      Idle:            i = jump(NoStart, Idle);

      // Algorithm 2. Bit 0 of d0 and b0 is never read, and counts as 1. b0 starts at -e of line
      // 10, and b1 at -1 if Algorithm 4 will have to adjust it, which is when k is odd.
      Reduce + 0:      i = enter(Reduction);
      Reduce + 1:      i = binary(OpParity, T1, D0, D0);
      Reduce + 2:      i = set(A0, Always);
      Reduce + 3:      i = set(A1, Never);
      Reduce + 4:      i = binary(OpSubtract, B0, X, X) | given(KEven);
      Reduce + 5:      i = binary(OpSubtract, B1, X, X) | given(KOdd);
      Reduce + 6:      i = set(D1, Never);

      Divide + 0:      i = psi(D0, D1);
      Divide + 1:      i = narrow(binary(OpAddSigned, B0, B0, A0)) | given(UNegative);
      Divide + 2:      i = narrow(binary(OpAddSigned, B1, B1, A1)) | given(UNegative);
      Divide + 3:      i = halve(T1, D0) | given(Case1);
      Divide + 4:      i = binary(OpSubtract, D0, T1, D1) | given(Deferred);
      Divide + 5:      i = copy(D1, T1);
      Divide + 6:      i = narrow(binary(OpAdd, T1, A1, A1));
      Divide + 7:      i = narrow(binary(OpSubtract, A1, A1, A0));
      Divide + 8:      i = narrow(copy(A0, T1));
      Divide + 9:      i = control(OpLoop, Divide) | times(M);
      // Case 4 leaves both d0 and d1 short by h.
      Divide + 10:     i = psi(D0, D1);
      Divide + 11:     i = narrow(binary(OpSubtract, B0, B0, D0)) | given(Deferred);
      Divide + 12:     i = narrow(binary(OpSubtract, B1, B1, D1)) | given(Deferred);

      // Algorithm 4.
      Expand + 0:      i = enter(Expansion);
      Expand + 1:      i = set(Digits, Always);

      NextDigit + 0:   i = psi(B0, B1);
      NextDigit + 1:   i = narrow(halve(T1, B0)) | given(Case1);
      NextDigit + 2:   i = narrow(binary(OpSubtract, B0, T1, B1)) | given(Deferred);
      NextDigit + 3:   i = narrow(copy(B1, T1));
      NextDigit + 4:   i = push(DigitNegative);
      NextDigit + 5:   i = control(OpLoop, NextDigit) | times(ExpansionSteps);

      TopDigit + 0:    i = psi(B0, B1);
      TopDigit + 1:    i = push(TopNegative);

      // Algorithm 5, lines 2 and 3: two affine additions that share an inversion.
      Precompute + 0:  i = enter(Precomputation);
      Precompute + 1:  i = square(XPlus, X);                  // [1]
      Precompute + 2:  i = square(YPlus, Y);
      Precompute + 3:  i = add(XPlus, X, XPlus);
      Precompute + 4:  i = control(OpCall, Invert);
      Precompute + 5:  i = add(T1, Y, YPlus);
      Precompute + 6:  i = multiply(YMinus, T1, XMinus);
      Precompute + 7:  i = square(T1, YMinus);
      Precompute + 8:  i = add(T1, T1, YMinus);
      Precompute + 9:  i = add(XPlus, T1, XPlus);
      Precompute + 10: i = add(T1, XPlus, X);
      Precompute + 11: i = multiply(YPlus, T1, YMinus);       // [11], printed as a sum
      Precompute + 12: i = add(YPlus, YPlus, XPlus);
      Precompute + 13: i = add(YPlus, YPlus, Y);
      Precompute + 14: i = multiply(XMinus, XMinus, X);
      Precompute + 15: i = add(YMinus, YMinus, XMinus);
      Precompute + 16: i = square(T1, XMinus);
      Precompute + 17: i = add(XMinus, XMinus, T1);
      Precompute + 18: i = add(XMinus, XMinus, XPlus);
      Precompute + 19: i = add(T1, XMinus, X);
      Precompute + 20: i = multiply(YMinus, YMinus, T1);
      Precompute + 21: i = add(YMinus, YMinus, XMinus);
      Precompute + 22: i = add(YMinus, YMinus, Y);
      Precompute + 23: i = add(YMinus, YMinus, X);            // [23]

      // Lines 4 and 5. An expansion of odd length has a spare digit under its leading one.
      Initialise + 0:  i = enter(Initialisation);
      Initialise + 1:  i = Pop;
      Initialise + 2:  i = Pop;
      Initialise + 3:  i = select(T1, PairEqual, XPlus, XMinus);  // [72-77]
      Initialise + 4:  i = select(T2, PairEqual, YPlus, YMinus);
      Initialise + 5:  i = select(X, KOdd, X, T1);
      Initialise + 6:  i = select(Y, KOdd, Y, T2);
      Initialise + 7:  i = add(T1, X, Y);                     // [24-25]
      Initialise + 8:  i = select(Y, PairNegative, T1, Y);
      // Line 6. With its lowest bit set and its top five cleared, r cannot be zero in the field.
      Initialise + 9:  i = set(T1, Never);
      Initialise + 10: i = add(Z, Z, T1) | given(Always);
      Initialise + 11: i = multiply(X, X, Z);                 // [26]
      Initialise + 12: i = square(T1, Z);
      Initialise + 13: i = multiply(Y, Y, T1);                // [28]
      Initialise + 14: i = enter(MainLoop);

      // Lines 7 to 10, until the 1 at the bottom of the stack comes off.
      NextPair + 0:    i = Pop;
      NextPair + 1:    i = jump(Zero, Correct);
      NextPair + 2:    i = Pop;
      NextPair + 3:    i = square(Y, Y);                      // [29]
      NextPair + 4:    i = square(Y, Y);
      NextPair + 5:    i = square(X, X);
      NextPair + 6:    i = square(X, X);
      NextPair + 7:    i = square(Z, Z);
      NextPair + 8:    i = square(Z, Z);                      // [34]
      NextPair + 9:    i = select(Xp, PairEqual, XPlus, XMinus);  // [35-46], which are Table 3
      NextPair + 10:   i = select(YpSigned, PairEqual, YPlus, YMinus);
      NextPair + 11:   i = add(YmSigned, Xp, YpSigned);
      NextPair + 12:   i = control(OpCall, AddPoint);
      NextPair + 13:   i = jump(Always, NextPair);

      // Lines 11 and 12, which are printed exchanged: f = 2 adds phi(P) - P. f is never 1.
      Correct:         i = enter(Correction);
      AddMinus + 0:    i = copy(Xp, XMinus);                  // [38]
      AddMinus + 1:    i = copy(Yp, YMinus);
      AddMinus + 2:    i = add(Ym, XMinus, YMinus);           // [40]
      AddMinus + 3:    i = control(OpCall, AddPoint);

      // Line 13.
      ToAffine + 0:    i = enter(Affine);
      ToAffine + 1:    i = copy(XPlus, Z);                    // [67]
      ToAffine + 2:    i = control(OpCall, Invert);
      ToAffine + 3:    i = multiply(X, X, XMinus);
      ToAffine + 4:    i = square(XMinus, XMinus);
      ToAffine + 5:    i = multiply(Y, Y, XMinus);            // [71]
      ToAffine + 6:    i = enter(Transfer);
      ToAffine + 7:    i = jump(Always, Idle);

      // AddPoint: Q = Q + (Xp, Yp) in López-Dahab coordinates.
      Formulas + 0:    i = square(T1, Z);                     // [47]
      Formulas + 1:    i = multiply(T1, T1, Yp);
      Formulas + 2:    i = add(T1, T1, Y);
      Formulas + 3:    i = multiply(T2, Z, Xp);
      Formulas + 4:    i = add(T2, T2, X);
      Formulas + 5:    i = square(X, T2);
      Formulas + 6:    i = add(X, X, T1);
      Formulas + 7:    i = multiply(T2, T2, Z);
      Formulas + 8:    i = multiply(X, X, T2);
      Formulas + 9:    i = multiply(Y, T1, T2);
      Formulas + 10:   i = square(T1, T1);
      Formulas + 11:   i = add(X, X, T1);
      Formulas + 12:   i = square(Z, T2);
      Formulas + 13:   i = multiply(T2, Xp, Z);
      Formulas + 14:   i = add(T2, T2, X);
      Formulas + 15:   i = add(Y, Y, Z);
      Formulas + 16:   i = multiply(Y, Y, T2);
      Formulas + 17:   i = square(T1, Z);
      Formulas + 18:   i = multiply(T1, T1, Ym);
      Formulas + 19:   i = add(Y, Y, T1);                     // [66]
      Added:           i = control(OpReturn, 0);

      // XMinus = 1 / XPlus by Itoh and Tsujii. On the way it is XPlus^(2^n - 1), for the n shown.
      Invert + 0:      i = square(T1, XPlus);
      Invert + 1:      i = multiply(XMinus, T1, XPlus);       // 2
      Invert + 2:      i = square(T1, XMinus) | times(2);
      Invert + 3:      i = multiply(XMinus, T1, XMinus);      // 4
      Invert + 4:      i = square(T1, XMinus) | times(4);
      Invert + 5:      i = multiply(XMinus, T1, XMinus);      // 8
      Invert + 6:      i = square(T1, XMinus) | times(8);
      Invert + 7:      i = multiply(XMinus, T1, XMinus);      // 16
      Invert + 8:      i = square(T1, XMinus);
      Invert + 9:      i = multiply(XMinus, T1, XPlus);       // 17
      Invert + 10:     i = square(T1, XMinus) | times(17);
      Invert + 11:     i = multiply(XMinus, T1, XMinus);      // 34
      Invert + 12:     i = square(T1, XMinus);
      Invert + 13:     i = multiply(XMinus, T1, XPlus);       // 35
      Invert + 14:     i = square(T1, XMinus) | times(35);
      Invert + 15:     i = multiply(XMinus, T1, XMinus);      // 70
      Invert + 16:     i = square(T1, XMinus) | times(70);
      Invert + 17:     i = multiply(XMinus, T1, XMinus);      // 140
      Invert + 18:     i = square(T1, XMinus);
      Invert + 19:     i = multiply(XMinus, T1, XPlus);       // 141
      Invert + 20:     i = square(T1, XMinus) | times(141);
      Invert + 21:     i = multiply(XMinus, T1, XMinus);      // 282
      Invert + 22:     i = square(XMinus, XMinus);
      Invert + 23:     i = control(OpReturn, 0);

      default:         i = own;
    endcase
  end

  assign instruction_o = i;

  // The lines that only one form has.
  if (Hardened) begin : gen_hardened
    always_comb begin
      unique case (pc_i)
        // The correction is always computed, and undone if k is even.
        Save + 0:         own = copy(XPlus, X);
        Save + 1:         own = copy(YPlus, Y);
        Save + 2:         own = copy(Digits, Z);
        Restore + 0:      own = select(X, KOdd, X, XPlus);
        Restore + 1:      own = select(Y, KOdd, Y, YPlus);
        Restore + 2:      own = select(Z, KOdd, Z, Digits);

        // The formulas can reach infinity, as Z = 0, but not leave it. No scalar makes them double.
        AddPoint:         own = binary(OpAdd, T1, Z, Z);
        FromInfinity + 0: own = set(T1, Always);
        FromInfinity + 1: own = select(X, Zero, Xp, X);
        FromInfinity + 2: own = select(Y, Zero, Yp, Y);
        FromInfinity + 3: own = select(Z, Zero, T1, Z);
        default:          own = '0;
      endcase
    end
  end else begin : gen_published
    always_comb begin
      unique case (pc_i)
        // Algorithm 4, line 5: go on unless b1 = 0 and |b0| = 1, that is b0 >>> 1 = b0 >>> 2.
        StopTest + 0: own = narrow(binary(OpAdd, T1, B1, B1));
        StopTest + 1: own = jump(NotZero, NextDigit);
        StopTest + 2: own = narrow(halve(T1, B0));
        StopTest + 3: own = narrow(halve(T2, T1));
        StopTest + 4: own = narrow(binary(OpSubtract, T1, T1, T2));
        StopTest + 5: own = jump(NotZero, NextDigit);

        // Make the number of digits even.
        Pad + 0:      own = jump(KEven, Precompute);
        Pad + 1:      own = push(TopNegative);

        Skip:         own = jump(KEven, ToAffine);
        default:      own = '0;
      endcase
    end
  end

endmodule
