# Publishes each new version of the chart. On a pull request, it only shows the plan.
name: Release mine
on:
  schedule: [{cron: "23 */6 * * *"}]
  workflow_dispatch:
  pull_request:
concurrency: release-mine-${{ github.ref }}
permissions: {contents: write, id-token: write, packages: write}
jobs:
  release:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with: {ref: "${{ github.ref }}"} # a run that waited must see what the one before it committed
      - uses: agones-operator/agones-olm@main
        with:
          config: "mine"
          registry: ghcr.io/studio
          username: ${{ github.actor }}
          password: ${{ github.token }}
