"""Master surgical schedule."""

from pathlib import Path

import gurobipy as gp
import pandas as pd
from gurobipy import GRB

SPEC = pd.read_csv(Path(__file__).parent / "specialties.csv", index_col="specialty")
DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri"]

DATA = {
    # opt: patients
    # > `specialties.csv` lists for each specialty the patients treated per session, the ward beds
    # > needed per session, the surgeons' limit on sessions per day, and the sessions it has per
    # > week at present.
    "patients": SPEC["patients_per_session"].to_dict(),
    # opt: beds
    # > `specialties.csv` lists for each specialty the patients treated per session, the ward beds
    # > needed per session, the surgeons' limit on sessions per day, and the sessions it has per
    # > week at present.
    "beds": SPEC["beds_per_session"].to_dict(),
    # opt: daily_limit
    # > `specialties.csv` lists for each specialty the patients treated per session, the ward beds
    # > needed per session, the surgeons' limit on sessions per day, and the sessions it has per
    # > week at present.
    "daily_limit": SPEC["max_sessions_day"].to_dict(),
    # opt: current
    # > `specialties.csv` lists for each specialty the patients treated per session, the ward beds
    # > needed per session, the surgeons' limit on sessions per day, and the sessions it has per
    # > week at present.
    "current": SPEC["current_sessions"].to_dict(),
    # opt: available
    # > There are four theatres, each with a morning and an afternoon session, Monday to Friday.
    # >
    # > One session every day is kept free for emergencies.
    # >
    # > On Wednesday a further two are lost to audit.
    "available": {"Mon": 7, "Tue": 7, "Wed": 5, "Thu": 7, "Fri": 7},
    # opt: ward_beds
    # > The ward has 30 beds, and is empty on Monday morning.
    "ward_beds": 30,
}


def build_model(data=DATA):
    m = gp.Model("theatres")
    patients = data["patients"]
    beds = data["beds"]
    daily_limit = data["daily_limit"]
    current = data["current"]
    available = data["available"]
    ward_beds = data["ward_beds"]
    specs = list(patients)

    # opt: sessions
    # > We are redrawing the weekly timetable, which says how many sessions each specialty gets on
    # > each weekday.
    # >
    # > Sessions cannot be split.
    sessions = m.addVars(specs, DAYS, vtype=GRB.INTEGER, name="sessions")

    # opt: capacity assumed
    # The sessions given out on a day cannot exceed those available that day.
    m.addConstrs((sessions.sum("*", d) <= available[d] for d in DAYS), name="capacity")

    # opt: surgeons
    # > No specialty exceeds its surgeons' daily limit.
    m.addConstrs((sessions[s, d] <= daily_limit[s] for s in specs for d in DAYS), name="surgeons")

    # opt: max_loss
    # > No specialty loses more than a fifth of its present weekly sessions.
    m.addConstrs((sessions.sum(s, "*") >= 0.8 * current[s] for s in specs), name="max_loss")

    # opt: max_gain
    # > No specialty gains more than 3 sessions a week.
    m.addConstrs((sessions.sum(s, "*") - current[s] <= 3 for s in specs), name="max_gain")

    # opt: admitted
    # > the ward beds needed per session
    admitted = {d: gp.quicksum(beds[s] * sessions[s, d] for s in specs) for d in DAYS}

    # opt: ward
    # > Patients stay two nights, so a session's beds are occupied on that day and the next.
    # >
    # > The ward has 30 beds, and is empty on Monday morning.
    m.addConstr(admitted["Mon"] <= ward_beds, name="ward[Mon]")
    for yesterday, today in zip(DAYS, DAYS[1:]):
        m.addConstr(admitted[yesterday] + admitted[today] <= ward_beds, name=f"ward[{today}]")

    # opt: friday
    # > Weekend cover is thin, so Friday's sessions may fill no more than 10 beds.
    m.addConstr(admitted["Fri"] <= 10, name="friday")

    # opt: robot
    # > Urology and Gynaecology share the robot and may have three sessions a day between them.
    m.addConstrs((sessions["Urology", d] + sessions["Gynaecology", d] <= 3 for d in DAYS), name="robot")

    # opt: ortho_daily
    # > Orthopaedics must operate every day.
    m.addConstrs((sessions["Orthopaedics", d] >= 1 for d in DAYS), name="ortho_daily")

    # opt: eyes
    # > Eyes gets no more sessions in the week than General.
    m.addConstr(sessions.sum("Eyes", "*") <= sessions.sum("General", "*"), name="eyes")

    # opt: treated
    # > Treat as many patients a week as possible, counting an Orthopaedics patient as one and a
    # > half because of the long waits.
    weight = {s: 1.5 if s == "Orthopaedics" else 1 for s in specs}
    m.setObjective(gp.quicksum(weight[s] * patients[s] * sessions.sum(s, "*") for s in specs), GRB.MAXIMIZE)
    return m


if __name__ == "__main__":
    model = build_model()
    model.optimize()
