"""Standard week for the elective theatres."""

import gurobipy as gp
from gurobipy import GRB

DATA = {
    # opt: specialties
    # > | Specialty | Cases per session | Bed nights per case | Consumables (£ per case) | Minimum sessions per week |
    "specialties": ["Orthopaedics", "General", "Urology", "Gynaecology", "Eyes"],
    # opt: cases_per_session unit=case/session
    # > | Specialty | Cases per session | Bed nights per case | Consumables (£ per case) | Minimum sessions per week |
    "cases_per_session": {"Orthopaedics": 2, "General": 3, "Urology": 4, "Gynaecology": 3, "Eyes": 7},
    # opt: bed_nights unit=night/case
    # > | Specialty | Cases per session | Bed nights per case | Consumables (£ per case) | Minimum sessions per week |
    "bed_nights": {"Orthopaedics": 3.0, "General": 1.5, "Urology": 0.8, "Gynaecology": 1.0, "Eyes": 0},
    # opt: consumables unit=GBP/case
    # > | Specialty | Cases per session | Bed nights per case | Consumables (£ per case) | Minimum sessions per week |
    "consumables": {"Orthopaedics": 1900, "General": 620, "Urology": 410, "Gynaecology": 380, "Eyes": 290},
    # opt: min_sessions unit=session
    # > | Specialty | Cases per session | Bed nights per case | Consumables (£ per case) | Minimum sessions per week |
    "min_sessions": {"Orthopaedics": 8, "General": 6, "Urology": 4, "Gynaecology": 4, "Eyes": 2},
    # opt: slots unit=session
    # > We have four theatres, each of which runs a morning and an afternoon session from Monday to
    # > Friday. On Wednesday afternoon all four are closed for clinical audit.
    "slots": {"Mon": 8, "Tue": 8, "Wed": 4, "Thu": 8, "Fri": 8},
    # opt: beds
    # > The elective ward has 24 beds
    "beds": 24,
    # opt: occupancy
    # > we plan on filling no more than 85% of those bed nights.
    "occupancy": 0.85,
    # opt: budget unit=GBP
    # > The consumables budget is £80k a week.
    "budget": 80_000,
}


def build_model(data=DATA):
    m = gp.Model("theatres")
    specialties = data["specialties"]
    slots = data["slots"]
    days = list(slots)

    # opt: sessions unit=session
    # > We need a standard week that says how many theatre sessions each specialty gets on each
    # > weekday. Sessions cannot be split between specialties.
    sessions = m.addVars(specialties, days, vtype=GRB.INTEGER, name="sessions")

    # opt: cases unit=case
    # > | Specialty | Cases per session | Bed nights per case | Consumables (£ per case) | Minimum sessions per week |
    cases = {s: data["cases_per_session"][s] * sessions.sum(s, "*") for s in specialties}

    # opt: theatre_time
    # > We have four theatres, each of which runs a morning and an afternoon session from Monday to
    # > Friday.
    m.addConstrs((sessions.sum("*", d) <= slots[d] for d in days), name="theatre_time")

    # opt: microscope
    # > Only one theatre has the microscope, so Eyes can have no more than two sessions a day.
    m.addConstrs((sessions["Eyes", d] <= 2 for d in days), name="microscope")

    # opt: microscope_audit
    # > On Wednesday afternoon all four are closed for clinical audit. Only one theatre has the
    # > microscope
    m.addConstr(sessions["Eyes", "Wed"] <= 1, name="microscope_audit")

    # opt: staffing
    # > No specialty can staff more than three sessions on the same day.
    m.addConstrs((sessions[s, d] <= 3 for s in specialties for d in days), name="staffing")

    # opt: urology_away
    # > The urologists are at the other site on Fridays and cannot operate here.
    m.addConstr(sessions["Urology", "Fri"] == 0, name="urology_away")

    # opt: ward
    # > The elective ward has 24 beds, open seven nights a week, and we plan on filling no more than
    # > 85% of those bed nights.
    nights = gp.quicksum(data["bed_nights"][s] * cases[s] for s in specialties)
    m.addConstr(nights <= data["occupancy"] * data["beds"] * 7, name="ward")

    # opt: spend
    # > The consumables budget is £80k a week.
    m.addConstr(gp.quicksum(data["consumables"][s] * cases[s] for s in specialties) <= data["budget"], name="spend")

    # opt: minimum
    # > Every specialty must get its minimum sessions per week.
    m.addConstrs((sessions.sum(s, "*") >= data["min_sessions"][s] for s in specialties), name="minimum")

    # opt: share
    # > No specialty may hold more than 30% of the sessions allocated in the week.
    m.addConstrs((sessions.sum(s, "*") <= 0.3 * sessions.sum() for s in specialties), name="share")

    # opt: general_urology
    # > General must have at least as many sessions in the week as Urology.
    m.addConstr(sessions.sum("General", "*") >= sessions.sum("Urology", "*"), name="general_urology")

    # opt: treated
    # > Treat as many cases a week as possible, counting each orthopaedic case twice because those
    # > patients have waited longest.
    m.setObjective(gp.quicksum((2 if s == "Orthopaedics" else 1) * cases[s] for s in specialties), GRB.MAXIMIZE)
    return m


if __name__ == "__main__":
    build_model().optimize()
