"""This process's calls, for Prometheus."""

from prometheus_client import Counter, Gauge, Histogram

SECONDS = (0.01, 0.1, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 5, 10, 20)

live_calls = Gauge("voiceapp_live_calls", "Calls in progress")
calls = Counter("voiceapp_calls", "Calls that ended", ["provider", "reason"])
refused_calls = Counter("voiceapp_refused_calls", "Calls that were refused", ["cause"])
unlisted_proxy_calls = Counter("voiceapp_unlisted_proxy_calls", "Calls by an untrusted proxy")
provider_losses = Counter("voiceapp_provider_losses", "Connections lost or refused", ["provider"])
waits = Histogram("voiceapp_wait_seconds", "From the end of a turn to its answer", buckets=SECONDS)
tool_runs = Histogram("voiceapp_tool_seconds", "Tool runs", ["tool", "state"], buckets=SECONDS)
