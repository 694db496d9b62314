// Squares modulo z^M + z^K + 1, for odd M and odd K <= M/2 (section 6.1.1).
//
// With a = low + high z^Half, a^2 = low^2 + high^2 z^(M+1), and z^(M+1) = z^(K+1) + z. So the
// reduction can come before the zeros between the bits, which halves its width.
module field_squarer #(
  parameter int M = 127,
  parameter int K = 63
) (
  input  logic [M-1:0] a_i,
  output logic [M-1:0] square_o
);

  localparam int Half  = (M + 1) / 2;
  localparam int Shift = (K + 1) / 2;

  typedef logic [Half-1:0] half_t;

  // even^2 + z odd^2
  function automatic logic [M-1:0] interleave(half_t even, half_t odd);
    for (int i = 0; i < M; i++) interleave[i] = i[0] ? odd[i/2] : even[i/2];
  endfunction

  half_t low, high, quotient;

  assign {high, low} = {1'b0, a_i};
  assign quotient    = high ^ (high >> (Half - Shift));

  // A sum of whole words comes last, since a signal made of scattered bits is slow to simulate.
  assign square_o = interleave(low, quotient) ^ interleave(quotient << Shift, '0);

endmodule
