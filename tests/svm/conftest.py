import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def patients():
    """Three classes, with an id, unequal scales, missing cells, a category and free text."""
    rng, y = np.random.default_rng(0), np.arange(240) % 3
    wards = np.array(["north", "east", "south"])[np.where(rng.random(240) < 0.8, y, (y + 1) % 3)]
    frame = pd.DataFrame(
        {
            "patient_id": [f"p{row}" for row in range(240)],
            "dose": rng.normal(y, 0.4).round(4) / 100,
            "income": rng.normal(5e4, 1e4, 240).round(),
            "ward": wards,
            "story": [f"seen on day {row}, and sent home" for row in range(240)],
            "label": np.array(["mild", "moderate", "severe"])[y],
        }
    )
    frame.loc[::11, "dose"] = frame.loc[::13, "ward"] = np.nan
    return frame
