// The curve y^2 + xy = x^3 + x^2 + b over GF(2^257) (section 4.1), and the core's operations.
package ladder_pkg;

  localparam int M          = 257;
  localparam int K          = 41;
  localparam int ScalarBits = 256;

  typedef logic [M-1:0] element_t;

  typedef struct packed {
    element_t x;
    element_t z;
  } point_t;

  localparam element_t B =
      257'h0_26233f3e_9c84a3a2_bf5d662e_f99575af_1be3333d_2f21d236_b1bda63e_30c3475e;

  localparam int InversionLinks = 8;
  localparam logic [InversionLinks:0][8:0] InversionChain =
      {9'd256, 9'd128, 9'd64, 9'd32, 9'd16, 9'd8, 9'd4, 9'd2, 9'd1};

  // In the order in which they run. Step1 to Step6 are those of Algorithm 3.
  typedef enum logic [3:0] {
    Nothing,
    Load,
    Step1,
    Step2,
    Step3,
    Step4,
    Step5,
    Step6,
    Recover1,
    Recover2,
    Recover3,
    Invert,
    Divide,
    Recover4,
    Finish
  } op_e;

  typedef enum logic [1:0] {
    PhaseLadder,
    PhaseRecovery,
    PhaseInversion
  } phase_e;

endpackage
