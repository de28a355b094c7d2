#!/bin/sh
# Runs `claude` with these arguments under Tenter, and keeps the log in $AGENT_LOGS.
# `claude -p` exits 0 even if a gate gave up, so this script asks the log.
set -eu

logs=${AGENT_LOGS:?Set AGENT_LOGS to a folder outside the checkout.}
mkdir -p "$logs"
tenter init

status=0
claude "$@" || status=$?

tenter log --json --session last >"$logs/audit.jsonl"
tenter report --session last --output "$logs/report.html"
tenter notify --wait || echo "A notification was not delivered." >&2

# A gate whose tool could not run has checked nothing, so that fails the job too.
failures=$(tenter log --json --session last --kind gate --outcome gave-up --outcome error)
if [ -n "$failures" ]; then
    printf 'A gate did not pass:\n%s\n' "$failures" >&2
    exit 1
fi
exit "$status"
