"""The solver's process, in the user's interpreter: Python 3.10 or later, gurobipy 12 to 14.

Nothing here imports more than the standard library, gurobipy and this package.
"""
