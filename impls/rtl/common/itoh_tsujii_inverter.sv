// Inverts the product that a borrowed multiplier holds (section 6.1.3). Zero gives zero.
//
// With beta(i) = a^(2^i - 1), beta(i + j) = beta(i)^(2^j) * beta(j), and 1/a = beta(M - 1)^2.
// Chain is an addition chain from Chain[0] = 1 to Chain[Links] = M - 1. Each link adds the latest
// term, the one before it, or the term that the previous link added, so one saved factor is enough.
module itoh_tsujii_inverter #(
  parameter int                  M     = 257,
  parameter int                  K     = 41,
  parameter int                  Links = 8,
  parameter logic [Links:0][8:0] Chain = '0
) (
  input  logic         clk_i,
  input  logic         rst_i,
  input  logic         start_i,
  output logic         busy_o,
  output logic [M-1:0] inverse_o,

  output logic         multiply_o,
  output logic [M-1:0] a_o,
  output logic [M-1:0] b_o,
  input  logic         multiplying_i,
  input  logic [M-1:0] product_i
);

  localparam int LinkWidth = $clog2(Links + 1);

  typedef enum logic [1:0] {
    Idle,
    Fetch,
    Square
  } state_e;

  typedef struct packed {
    logic [8:0] addend;
    logic       uses_saved;
    logic       saves;
  } link_t;

  function automatic link_t [Links-1:0] plan();
    link_t [Links-1:0] links = '0;
    for (int i = 0; i < Links; i++) begin
      links[i].addend     = Chain[i+1] - Chain[i];
      links[i].uses_saved = links[i].addend != Chain[i];
    end
    for (int i = 1; i < Links; i++) links[i-1].saves = links[i].addend == Chain[i-1];
    return links;
  endfunction

  localparam link_t [Links-1:0] Plan = plan();

  state_e               state_q;
  link_t                link;
  logic [LinkWidth-1:0] index_q;
  logic [8:0]           squarings_q;
  logic [M-1:0]         power_q, saved_q, square;

  always_comb begin
    link = '0;
    for (int i = 0; i < Links; i++) if (index_q == LinkWidth'(i)) link = Plan[i];
  end

  field_squarer #(.M(M), .K(K)) u_squarer (
    .a_i     (state_q == Fetch ? product_i : power_q),
    .square_o(square)
  );

  always_ff @(posedge clk_i) begin
    unique case (state_q)
      Fetch: begin
        squarings_q <= 9'd1;
        if (!multiplying_i) state_q <= index_q == LinkWidth'(Links) ? Idle : Square;
      end
      Square: begin
        squarings_q <= squarings_q + 1'b1;
        if (multiply_o) begin
          index_q <= index_q + 1'b1;
          state_q <= Fetch;
        end
      end
      default: begin
        index_q <= '0;
        if (start_i) state_q <= Fetch;
      end
    endcase
    if (rst_i) state_q <= Idle;
  end

  always_ff @(posedge clk_i) begin
    if (busy_o) power_q <= square;
    if (multiply_o && link.saves) saved_q <= product_i;
  end

  assign busy_o     = state_q != Idle;
  assign inverse_o  = power_q;
  assign multiply_o = state_q == Square && squarings_q == link.addend;
  assign a_o        = power_q;
  assign b_o        = link.uses_saved ? saved_q : product_i;

endmodule
