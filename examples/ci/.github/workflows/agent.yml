name: Agent
on:
  workflow_dispatch:
    inputs:
      task:
        description: What the agent should do
        required: true
permissions:
  contents: read
jobs:
  agent:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install pytest && pipx install "git+$TENTER_URL"
        env:
          TENTER_URL: ${{ vars.TENTER_URL }} # the git URL of Tenter, with @ and a tag or commit
      - run: npm install --global @anthropic-ai/claude-code
      - run: ./run-agent.sh -p "$TASK" --permission-mode acceptEdits --allowedTools Bash
        env:
          TASK: ${{ inputs.task }}
          AGENT_LOGS: ${{ runner.temp }}/agent-logs
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          AGENT_WEBHOOK_URL: ${{ secrets.AGENT_WEBHOOK_URL }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: agent-logs
          path: ${{ runner.temp }}/agent-logs
