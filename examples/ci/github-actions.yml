# Copy this to .github/workflows/, and the rest of its folder to prompt-gate/.
name: prompt gate
on:
  pull_request:
    paths: [prompt-gate/**]
  push: # Pull requests can read only their own caches and those of the main branch.
    branches: [main]
    paths: [prompt-gate/**]
permissions:
  contents: read
concurrency: prompt-gate-${{ github.ref }}

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: { fetch-depth: 0 }
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.PROMPTCAUSE_REPOSITORY }} # where you keep promptcause
          path: .promptcause
      - uses: actions/setup-python@v5
        with: { python-version: "3.11" }
      - run: make -C .promptcause install

      - uses: actions/cache/restore@v4
        with:
          path: prompt-gate/warehouse.*
          key: warehouse-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: warehouse-
      - run: PATH="$PWD/.promptcause/.venv/bin:$PATH" prompt-gate/gate.sh "$BASE" --fail-on "$FAIL_ON"
        env:
          BASE: ${{ github.event.pull_request.base.sha || github.event.before }}
          # A merged wording has passed already. Its run fills the main branch's cache.
          FAIL_ON: ${{ github.event_name == 'push' && 'worse' || 'inconclusive' }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      - uses: actions/cache/save@v4
        if: always() # The replies of a failed or cancelled job were paid for too.
        with:
          path: prompt-gate/warehouse.*
          key: warehouse-${{ github.run_id }}-${{ github.run_attempt }}
