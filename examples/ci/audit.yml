# Copy this to .github/workflows/audit.yml, and name your own check below.
# It needs the address of ralph's .deb in the variable RALPH_DEB, and no secret.
name: audit

on: pull_request

permissions:
  contents: read

jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false

      - name: Install ralph
        env:
          DEB: ${{ vars.RALPH_DEB }}
        run: |
          curl --fail --silent --show-error --location --output "$RUNNER_TEMP/ralph.deb" "$DEB"
          sudo dpkg --install "$RUNNER_TEMP/ralph.deb"

      # Install what your project's tests need here.

      - name: Audit the pull request's commits
        run: ralph audit "origin/$GITHUB_BASE_REF..HEAD" --verify 'make test'
