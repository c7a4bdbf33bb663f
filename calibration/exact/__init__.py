"""The oracle: posteriors of small models by enumeration and quadrature, with no code from manychain."""
