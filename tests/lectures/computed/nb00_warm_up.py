import numpy as np

from tests.lectures.computing import cited, ref

weather = np.array([[0.7, 0.2, 0.1], [0.3, 0.4, 0.3], [0.2, 0.3, 0.5]])
people, positive = np.array([100, 9900]), np.array([0.9, 0.05])
alarms = people * positive
q, p = np.array([0.5, 0.25, 0.25]), np.array([0.8, 0.1, 0.1])
paid, least = -q @ np.log2(p), -q @ np.log2(q)

ON_SLIDES = {
    "goal": [cited(100)],
    "weather": [weather],
    "vote-two-days": [ref.forecast(0, weather, 2)[0], 0.7**2, weather[:, 0]],
    "routes": [weather, ref.forecast(0, weather, 2)[0]],
    "forgetting": [ref.forecast(0, weather, 100)[0]],
    "umbrella": [0.8, 0.2, 0.8**3],
    "waiting": [0.8, 1 - 0.8],
    "vote-test": [alarms[0] / alarms.sum(), positive, 1 - positive[1], people[0] / people.sum()],
    "counting": [people, people.sum(), positive, alarms, alarms.sum(), alarms / alarms.sum()],
    "bet": [q, p, -np.log2(p)],
    "kl": [paid, least, paid - least, ref.kl(q, p), ref.kl(p, q) / np.log(2)],
    "vote-favourite": [q],
    "ddpm-case": [0.64, 0.5, 0.64**0.5, 0.36**0.5, 0.64**0.5 * 2 + 0.36**0.5 * 0.5],
    "homework": [cited(20)],
}
