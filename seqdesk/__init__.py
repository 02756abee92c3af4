"""SeqDesk: sequence analysis of event logs, offline and without code."""

import os

# SeqDesk spreads its work over the cores itself, and the threads of numpy's linear algebra would fight with its own.
for _limit in ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
    os.environ.setdefault(_limit, "1")

__version__ = "1.3.1"
CITATION = f"The SeqDesk developers. (2027). SeqDesk (Version {__version__}) [Computer software]."
