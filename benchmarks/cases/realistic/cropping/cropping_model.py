import gurobipy as gp
from gurobipy import GRB

m = gp.Model("cropping")

# opt: croppable unit=ha
# > The farm is 260 hectares, but 18 of those are woodland and tracks and can't be cropped.
croppable = 242

# opt: areas unit=ha
# > I need to know how many hectares to put into wheat, barley, beans and potatoes, and how many
# > ewes to keep on grass.
wheat = m.addVar(name="wheat")
barley = m.addVar(name="barley")
beans = m.addVar(name="beans")
potatoes = m.addVar(name="potatoes")

# opt: ewes
# > I need to know how many hectares to put into wheat, barley, beans and potatoes, and how many
# > ewes to keep on grass.
# >
# > The shed takes 500 ewes and I'm not going below 200, or the shepherd will leave.
ewes = m.addVar(lb=200, ub=500, vtype=GRB.INTEGER, name="ewes")

# opt: barley_sold unit=t
# > Barley does 7 t/ha, costs £560 a hectare to grow, and whatever we don't feed sells at £165 a
# > tonne.
barley_sold = m.addVar(name="barley_sold")

# opt: land
# > The farm is 260 hectares, but 18 of those are woodland and tracks and can't be cropped.
# >
# > We stock ten ewes to the hectare.
m.addConstr(wheat + barley + beans + potatoes + ewes / 10 <= croppable, "land")

# opt: barley_use
# > Barley does 7 t/ha, costs £560 a hectare to grow, and whatever we don't feed sells at £165 a
# > tonne.
# >
# > Each ewe gets through 60 kg of our own barley over the winter, and I won't buy any in.
m.addConstr(7 * barley == barley_sold + 0.06 * ewes, "barley_use")

# opt: cereals
# > For the rotation, wheat and barley together can't be more than 65% of the croppable land.
m.addConstr(wheat + barley <= 0.65 * croppable, "cereals")

# opt: break_crop
# > I want at least a hectare of beans for every four of wheat.
m.addConstr(4 * beans >= wheat, "break_crop")

# opt: water
# > Potatoes need 1,500 cubic metres of water a hectare and the abstraction licence is for 42
# > megalitres.
m.addConstr(1500 * potatoes <= 42_000, "water")

# opt: forward_sale
# > We've already sold 600 tonnes of wheat forward at the budget price, so we have to grow at least
# > that.
m.addConstr(8.5 * wheat >= 600, "forward_sale")

# opt: nitrogen
# > Nitrogen is 200 kg/ha on wheat, 140 on barley and 180 on potatoes, none on the rest, and we've
# > 28 tonnes to last the year.
m.addConstr(200 * wheat + 140 * barley + 180 * potatoes <= 28 * 1000, "nitrogen")

# opt: labour
# > Labour runs at 9 hours a hectare for either cereal, 7 for beans and 55 for potatoes, plus 4
# > hours a ewe; between us we have 4,600 hours.
m.addConstr(9 * (wheat + barley) + 7 * beans + 55 * potatoes + 4 * ewes <= 4600, "labour")

# opt: wheat_margin
# > Budget on wheat yielding 8.5 t/ha at £190 a tonne, with growing costs of £720 a hectare.
wheat_margin = 8.5 * 190 - 720

# opt: margin
# > Barley does 7 t/ha, costs £560 a hectare to grow, and whatever we don't feed sells at £165 a
# > tonne.
# >
# > Beans clear £480 a hectare and potatoes £2,100, both after costs.
# >
# > A ewe leaves £95 a year, not counting the barley she eats.
# >
# > Best total margin, please.
m.setObjective(
    wheat_margin * wheat + 165 * barley_sold - 560 * barley + 480 * beans + 2100 * potatoes + 95 * ewes,
    GRB.MAXIMIZE,
)

m.optimize()
