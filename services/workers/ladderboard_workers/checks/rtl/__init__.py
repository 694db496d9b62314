"""The checks of RTL. Its counts are exact, so they share one set of simulations."""
