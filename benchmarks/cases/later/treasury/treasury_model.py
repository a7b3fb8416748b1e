"""Six-month cash ladder, in thousands of dollars."""

import gurobipy as gp
from gurobipy import GRB

MONTHS = [1, 2, 3, 4, 5, 6]

DATA = {
    # opt: opening_cash unit=kUSD
    # > The fund holds $2.4 million in cash at the start of month 1.
    "opening_cash": 2400,
    # opt: payment unit=kUSD
    # > | Month | 1 | 2 | 3 | 4 | 5 | 6 |
    "payment": {1: 350, 2: 620, 3: 780, 4: -900, 5: 540, 6: 410},
    # opt: deposit_return
    # > Deposits earn 3.6% a year and notes earn 5.2% a year, as simple interest paid at maturity, a
    # > month being one twelfth of a year.
    "deposit_return": 0.036 / 12,
    # opt: note_return
    # > Deposits earn 3.6% a year and notes earn 5.2% a year, as simple interest paid at maturity, a
    # > month being one twelfth of a year.
    "note_return": 0.013,  # over the three months
    # opt: credit_rate
    # > Drawings are repaid after one month with interest of 0.55% for that month.
    "credit_rate": 0.0055,
    # opt: min_cash unit=kUSD
    # > After each month's transactions the current account shall hold not less than $75,000.
    "min_cash": 75,
    # opt: note_limit unit=kUSD
    # > Notes outstanding shall at no time exceed 1,000.
    "note_limit": 1000,
}


def build_model(data=DATA):
    m = gp.Model("treasury")
    opening_cash = data["opening_cash"]
    payment = data["payment"]
    deposit_return = data["deposit_return"]
    note_return = data["note_return"]
    credit_rate = data["credit_rate"]
    min_cash = data["min_cash"]
    note_limit = data["note_limit"]

    # opt: decisions unit=kUSD
    # > In each month the Treasurer shall decide how much to place in one-month deposits and in
    # > three-month notes, and how much to draw on the credit line.
    deposit = m.addVars(MONTHS, name="deposit")
    note = m.addVars(MONTHS, name="note")
    credit = m.addVars(MONTHS, name="credit")

    # opt: cash unit=kUSD
    # > Cash left in the current account earns nothing.
    cash = m.addVars(MONTHS, name="cash")

    # opt: buys_notes
    # > a month's purchase is therefore either nil or at least that amount.
    buys_notes = m.addVars(MONTHS, vtype=GRB.BINARY, name="buys_notes")

    # opt: cash_flow assumed
    # Each month, cash brought forward, maturities and new credit pay for the net payment, the repayment
    # of last month's credit and new placements; the rest stays in the current account.
    for t in MONTHS:
        brought = opening_cash if t == 1 else cash[t - 1] + (1 + deposit_return) * deposit[t - 1]
        matured = (1 + note_return) * note[t - 3] if t > 3 else 0
        repaid = (1 + credit_rate) * credit[t - 1] if t > 1 else 0
        m.addConstr(
            brought + matured + credit[t] == payment[t] + repaid + deposit[t] + note[t] + cash[t],
            name=f"cash_flow[{t}]",
        )

    # opt: credit_line
    # > No more than 250 may be drawn in any month.
    m.addConstrs((credit[t] <= 250 for t in MONTHS), name="credit_line")

    # opt: no_final_credit
    # > Nothing may be drawn in month 6.
    m.addConstr(credit[6] == 0, name="no_final_credit")

    # opt: term
    # > No note may be bought after month 4, so that everything has matured by the start of month 7.
    m.addConstrs((note[t] == 0 for t in MONTHS if t > 4), name="term")

    # opt: liquidity
    # > After each month's transactions the current account shall hold not less than $75,000.
    m.addConstrs((cash[t] >= min_cash for t in MONTHS), name="liquidity")

    # opt: concentration
    # > Notes outstanding shall at no time exceed 1,000.
    for t in MONTHS:
        m.addConstr(gp.quicksum(note[s] for s in MONTHS if t - 2 <= s <= t) <= note_limit)

    # opt: dealing_size
    # > The broker does not accept orders for notes below 200; a month's purchase is therefore
    # > either nil or at least that amount.
    m.addConstrs(note[t] >= 200 * buys_notes[t] for t in MONTHS)
    m.addConstrs(note[t] <= note_limit * buys_notes[t] for t in MONTHS)

    # opt: final_cash unit=kUSD
    # > The Treasurer shall maximise the cash in hand at the start of month 7, once all placements
    # > have matured.
    m.setObjective(cash[6] + (1 + deposit_return) * deposit[6] + (1 + note_return) * note[4], GRB.MAXIMIZE)
    return m


if __name__ == "__main__":
    model = build_model()
    model.Params.MIPGap = 0
    model.optimize()
