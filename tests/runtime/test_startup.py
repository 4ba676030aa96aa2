import subprocess
import sys

SCRIPT = """
import sys
from tarazu.runtime.startup import start_quickly
start_quickly()
from sklearn.naive_bayes import MultinomialNB
print("scipy.stats._stats_py" in sys.modules)
from scipy.stats import rankdata
print(rankdata([5, 3]))
"""


def test_a_seldom_used_module_loads_on_first_use_and_not_before():
    assert subprocess.check_output([sys.executable, "-c", SCRIPT], text=True) == "False\n[2. 1.]\n"
