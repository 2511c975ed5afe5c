# Copy this to .github/workflows/ralph.yml, and build.sh to .ralph/build.sh.
# It needs the secret ANTHROPIC_API_KEY, and the address of ralph's .deb in the
# variable RALPH_DEB.
name: ralph

on:
  workflow_dispatch:
  schedule:
    - cron: "17 2 * * *"

permissions:
  contents: write

# Two builds at once would each pay for the same tasks.
concurrency: ralph

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v4

      - name: Install ralph and an agent
        env:
          DEB: ${{ vars.RALPH_DEB }}
        run: |
          curl --fail --silent --show-error --location --output "$RUNNER_TEMP/ralph.deb" "$DEB"
          sudo dpkg --install "$RUNNER_TEMP/ralph.deb"
          npm install --global @anthropic-ai/claude-code

      # Install what your project's checks need here.

      - name: Build the plan
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: exec sh .ralph/build.sh ralph/PLAN --agent claude --max-time 2h --max-cost 20

      - name: Report
        if: always()
        run: ralph report >>"$GITHUB_STEP_SUMMARY"
