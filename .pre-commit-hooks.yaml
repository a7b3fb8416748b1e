- id: optmd
  name: optmd check
  description: Checks that each Gurobi script says what its .opt.md problem says.
  entry: optmd check --tracked .
  language: python
  # A pair can break when any kind of data file changes, or when one is deleted, which no `files`
  # pattern would notice.
  always_run: true
  pass_filenames: false
