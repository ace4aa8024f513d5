"""Studies whose truth is known, for testing the estimators."""

from analysis.simulation.sampling import MODEL, Simulation, draw_study, simulate

__all__ = ["MODEL", "Simulation", "draw_study", "simulate"]
