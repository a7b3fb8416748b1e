import gurobipy as gp
from gurobipy import GRB

model = gp.Model("festival")

# opt: bookings
# > To decide: number of radio spots, bus-side panels and newspaper half-pages (no fractions),
# > dollars on social, and whether to take the podcast sponsorship.
radio = model.addVar(vtype=GRB.INTEGER, name="radio")
panels = model.addVar(vtype=GRB.INTEGER, name="panels")
paper = model.addVar(vtype=GRB.INTEGER, name="paper")
social = model.addVar(name="social_dollars")
podcast = model.addVar(vtype=GRB.BINARY, name="podcast")

# opt: use_buses
# > Bus company sells 8 panels minimum or none at all, 20 tops.
use_buses = model.addVar(vtype=GRB.BINARY, name="use_buses")

# opt: paper_price unit=USD
# > Newspaper: list price $1,200 a half-page, but we get 25% off as a charity.
PAPER_PRICE = 900

# opt: social_yield unit=ticket/USD
# > Social: $12.50 per thousand impressions, and 0.09% of impressions turn into a ticket.
SOCIAL_YIELD = 1000 / 12.50 * 0.0009

# opt: radio_tiers
# > Only the first 40 spots do that well; any after that sell 8 each.
radio_first = model.addVar(ub=40, name="radio_first")
radio_later = model.addVar(name="radio_later")
model.addConstr(radio == radio_first + radio_later)

# opt: media_spend unit=USD
# > Radio: $180 a spot
# >
# > Bus sides: $650 a panel
# >
# > Podcast: $4,000 flat
media_spend = 180 * radio + 650 * panels + PAPER_PRICE * paper + social + 4000 * podcast

# opt: budget
# > Budget is $38k, of which $3,500 is already gone on artwork.
model.addConstr(media_spend <= 34500)

# opt: airtime
# > Station has 70 spots left.
model.addConstr(radio <= 70)

# opt: bus_pack
# > Bus company sells 8 panels minimum or none at all, 20 tops.
model.addConstr(panels >= 8 * use_buses)
model.addConstr(panels <= 20 * use_buses)

# opt: partner
# > Paper is our media partner: no fewer than 4 half-pages.
model.addConstr(paper >= 4)

# opt: social_cap
# > Board wants social held to 30% of media spend, max (artwork isn't media).
model.addConstr(social <= 0.30 * media_spend)

# opt: radio_support
# > At least five radio spots for each newspaper ad.
model.addConstr(radio >= 5 * paper)

# opt: one_or_other
# > Podcast or buses, not both.
model.addConstr(podcast + use_buses <= 1)

# opt: tickets unit=ticket
# > Radio: $180 a spot, 14 tickets each. Only the first 40 spots do that well; any after that sell 8
# > each.
# >
# > Bus sides: $650 a panel, 42 tickets each.
# >
# > 60 tickets each.
# >
# > Podcast: $4,000 flat, 290 tickets.
# >
# > Goal: most tickets.
model.setObjective(
    14 * radio_first + 8 * radio_later + 42 * panels + 60 * paper + SOCIAL_YIELD * social + 290 * podcast,
    GRB.MAXIMIZE,
)

model.optimize()
