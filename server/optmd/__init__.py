"""optmd keeps a Gurobi script true to the Markdown problem beside it."""
