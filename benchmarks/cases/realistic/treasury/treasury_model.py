import gurobipy as gp
from gurobipy import GRB

# Amounts in $000. Month 0 is January.
m = gp.Model("treasury")
N = 6

# opt: receipts
# > | Receipts | 620 | 580 | 1,100 | 1,900 | 2,500 | 2,300 |
receipts = [620, 580, 1100, 1900, 2500, 2300]

# opt: suppliers
# > | Supplier payments | 900 | 1,050 | 950 | 800 | 700 | 650 |
suppliers = [900, 1050, 950, 800, 700, 650]

# opt: payroll
# > | Payroll and other | 380 | 380 | 400 | 420 | 420 | 420 |
payroll = [380, 380, 400, 420, 420, 420]

# opt: opening_cash
# > We open January with $450,000 in the current account, which earns nothing.
opening_cash = 450

# opt: tax
# > A tax bill of $260,000 falls due in April on top of the table.
tax = [0, 0, 0, 260, 0, 0]

# opt: line_rate
# > We can draw up to $1 million in any month, repaying it the next month with interest at 12% a
# > year, charged as one twelfth per month.
line_rate = 0.12 / 12

# opt: note_rate
# > It is repaid in May with 3.2% interest for the whole period.
note_rate = 0.032

# opt: surcharge
# > Up to a quarter of a month's supplier payments in the table can be put off by one month, at the
# > price of a 2% surcharge on the amount put off.
surcharge = 0.02

# opt: deposit_rate
# > Spare cash can be put on deposit for a month at 0.3%.
deposit_rate = 0.003

# opt: draw
# > We can draw up to $1 million in any month, repaying it the next month with interest at 12% a
# > year, charged as one twelfth per month.
draw = m.addVars(N, ub=1000, name="draw")

# opt: note
# > In January only we can issue a note of any size up to $800,000.
note = m.addVar(ub=800, name="note")

# opt: stretch
# > Up to a quarter of a month's supplier payments in the table can be put off by one month, at the
# > price of a 2% surcharge on the amount put off.
stretch = m.addVars(N, name="stretch")
m.addConstrs(stretch[t] <= suppliers[t] / 4 for t in range(N))

# opt: deposit
# > Spare cash can be put on deposit for a month at 0.3%.
deposit = m.addVars(N, name="deposit")

# opt: cash
# > The current account must end every month at $100,000 or above.
cash = m.addVars(N, lb=100, name="cash")

# opt: cash_flow assumed
# Each month's closing balance is the last one plus money in, less money out. Last month's draw, stretch
# and deposit are settled with their interest; the note comes in in January and is repaid in May.
for t in range(N):
    net = receipts[t] - suppliers[t] - payroll[t] - tax[t] + draw[t] + stretch[t] - deposit[t]
    if t == 0:
        m.addConstr(cash[t] == opening_cash + net + note)
    else:
        settled = (1 + deposit_rate) * deposit[t - 1] - (1 + line_rate) * draw[t - 1] - (1 + surcharge) * stretch[t - 1]
        repaid = (1 + note_rate) * note if t == 4 else 0
        m.addConstr(cash[t] == cash[t - 1] + net + settled - repaid)

# opt: clean_june
# > No borrowing, stretching or deposit may be started in June.
m.addConstr(draw[5] + stretch[5] + deposit[5] == 0)

# opt: march_debt
# > At the end of March, the credit line and the note together may not exceed $1.4 million.
m.addConstr(draw[2] + note <= 1400)

# opt: goodwill
# > Purchasing will tolerate $400,000 of stretched payments in total over the half year.
m.addConstr(stretch.sum() <= 400)

# opt: closing
# > We want the current account as high as possible at the end of June.
m.setObjective(cash[N - 1], GRB.MAXIMIZE)

m.optimize()
