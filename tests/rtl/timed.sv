// The example's ladder behind a counter, so that done rises exactly WAIT + `EXTRA edges after the
// one that samples start. Tests plant their faults through the macros.
`ifndef EXTRA
`define EXTRA 0
`endif
`ifndef TOO_SOON
`define TOO_SOON 0
`endif
`ifndef FLIP
`define FLIP 0
`endif

module timed
  import curve_pkg::*;
#(
    parameter int WAIT = 60000
) (
    input  logic                  clock_i,
    input  logic                  reset_ni,
    input  logic                  start,
    input  logic [           2:0] mode_i,
    input  logic [ScalarBits-1:0] k,
    input  logic [  PortBits-1:0] px,
    input  logic [  PortBits-1:0] py,
    input  logic [           7:0] rnd,
    output logic                  done,
    output logic [  PortBits-1:0] qx,
    output logic [  PortBits-1:0] qy,
    output logic                  phase,
    output logic [           7:0] noted_o
);
  logic [PortBits-1:0] x;
  logic [31:0] edges_q;
  logic [7:0] notes_q[64];
  logic [31:0] never_reset_q, latest_q, earlier_q;

  ladder u_ladder (
      .clk(clock_i), .rst(!reset_ni), .start, .k, .px, .py, .done(), .qx(x), .qy, .phase()
  );

  always_ff @(posedge clock_i) begin
    edges_q <= start || !reset_ni ? 0 : edges_q + 1;
    never_reset_q <= {never_reset_q[30:0], never_reset_q[31]};
    if (!reset_ni) {earlier_q, latest_q} <= 0;
    else if (start) {earlier_q, latest_q} <= {latest_q, 32'(k[7:0])};
    notes_q[edges_q[5:0]] <= rnd;
    noted_o <= notes_q[edges_q[11:6]];
  end

  assign done = edges_q >= WAIT + (`EXTRA) || (`TOO_SOON);
  assign phase = edges_q >= 1000;
  assign qx = mode_i == 5 ? x ^ PortBits'(`FLIP) : '0;
endmodule
