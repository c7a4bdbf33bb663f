"""Measures manychain against its peers. docs/benchmarks.md gives the method."""
