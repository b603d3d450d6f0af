"""The experiments: DVC stages that train monitors and score them on held-out LLMs."""

import os

# Libraries read these when they are first imported, and child processes inherit them.
os.environ.update(
    DO_NOT_TRACK="1",
    DVC_NO_ANALYTICS="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    PREFECT_SERVER_ANALYTICS_ENABLED="false",
    RAY_USAGE_STATS_ENABLED="0",
)
