- id: optmd
  name: optmd check
  description: Checks that each Gurobi script says what its .opt.md problem says.
  entry: optmd check .
  language: python
  # A change to a script or a data file can break a pair as well as one to the problem.
  files: \.(opt\.md|py|csv|xlsx|json)$
  pass_filenames: false
