"""The solver's process, which runs in the user's interpreter: Python 3.10 or later.

Nothing here imports more than the standard library, a solver's own package and this package.

Each solver has a folder. Its `__init__.py` holds `SOLVER`, an `interface.SolverInfo`. For each
task (`solve`, `compare`, `licence`) it has a module of that name, whose `perform(job, parent)`
takes a job from `jobs.py` and returns a result from `results.py`.
The solver's own status codes, attribute names and objects never leave its folder.
"""
