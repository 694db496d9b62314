// The address unit: a slot's base plus the index of a word.
module koblitz_address
  import koblitz_pkg::*;
(
  input  operand_e operand_i,
  input  word_e    word_i,
  input  slot_e    dst_i,
  input  slot_e    a_i,
  input  slot_e    b_i,
  input  logic     condition_i,
  input  logic     repeating_i,
  input  logic     pair_negative_i,
  input  index_t   i_i,
  input  index_t   j_i,
  output address_t address_o
);

  slot_e named, slot;
  index_t index;
  logic above;

  always_comb begin
    unique case (operand_i)
      OfA:        named = repeating_i ? dst_i : a_i;
      OfB:        named = b_i;
      OfSelected: named = condition_i ? a_i : b_i;
      OfDst:      named = dst_i;
      default:    named = Quotient;
    endcase

    unique case (named)
      YpSigned: slot = pair_negative_i ? Ym : Yp;
      YmSigned: slot = pair_negative_i ? Yp : Ym;
      default:  slot = named;
    endcase

    unique case (word_i)
      AtI, AboveI:  index = i_i;
      AtJ, AboveJ:  index = j_i;
      AtHalfI:      index = i_i >> 1;
      AtUpperHalfI: index = (i_i >> 1) + index_t'(Words / 2);
      default:      index = '0;
    endcase
  end

  assign above = word_i inside {AboveI, AboveJ, At1};
  assign address_o = base_of(slot) + address_t'(index) + address_t'(above);

endmodule
