// (a1 u + a0)^2 = a1^2 u + (a1^2 + a0^2)
module quadratic_squarer
  import gls_pkg::*;
(
  input  element_t a_i,
  output element_t square_o
);

  base_t high, low;

  field_squarer #(.M(M), .K(K)) u_high (.a_i(a_i.high), .square_o(high));
  field_squarer #(.M(M), .K(K)) u_low  (.a_i(a_i.low),  .square_o(low));

  assign square_o = '{high: high, low: high ^ low};

endmodule
