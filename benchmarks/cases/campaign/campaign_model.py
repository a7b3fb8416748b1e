import gurobipy as gp
from gurobipy import GRB

m = gp.Model("campaign")
radio = m.addVar()
print_ads = m.addVar()
online = m.addVar()

# opt: gap
# > Spending on online may exceed spending on print by at most $25,000.
m.addConstr(online - print_ads <= 25000)

# opt: offline
# > Radio and print together should receive $30,000 or more.
m.addConstr(radio + print_ads >= 30000)

# opt: budget
# > A charity divides an advertising budget of $90k among radio, print and online campaigns.
# >
# > At least $5,000 of the budget is to be left unspent.
m.addConstr(radio + print_ads + online <= 90000 - 5000)

# opt: print_share
# > Print must get between 10% and 35% of the total spend.
spend = radio + print_ads + online
m.addConstr(print_ads >= 0.1 * spend)
m.addConstr(print_ads <= 0.35 * spend)

# opt: radio_cap
# > The amount spent on radio is not to be greater than double the amount spent on print.
m.addConstr(radio <= 2 * print_ads)

# opt: online_cap
# > Under no circumstances can online spending be more than $45,000.
m.addConstr(online <= 45000)

# opt: staff
# > Staff time is scarce too: per $1,000 spent, radio takes 2 hours, print takes 3 hours and
# > online takes 5 hours, out of 300 hours in all.
m.addConstr((2 * radio + 3 * print_ads + 5 * online) / 1000 <= 300)

# opt: reach
# > Find the allocation under which the number of people reached is greatest.
m.setObjective(12 * radio + 7 * print_ads + 19 * online, GRB.MAXIMIZE)
