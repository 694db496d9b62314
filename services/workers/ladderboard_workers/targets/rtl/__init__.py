"""The RTL target: Yosys reads a design, and Verilator simulates its netlist."""
