"""Small random BUGS programs. Each piece is built twice over: as text for manychain, and as a model for the oracle."""
