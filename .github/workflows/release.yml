name: Release

on:
  push:
    # Obsidian looks for a tag that equals the manifest's version, so there is no "v".
    tags: ["[0-9]+.[0-9]+.[0-9]+"]

permissions: {}

jobs:
  release:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: write
      id-token: write
      attestations: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false
      - name: Check the versions against the tag
        run: node scripts/version.mjs --check "$GITHUB_REF_NAME"
      - name: Take the notes from the changelog
        run: |
          awk -v version="$GITHUB_REF_NAME" '/^## / { on = $2 == version; next } on' CHANGELOG.md > "$RUNNER_TEMP/notes.md"
          grep . "$RUNNER_TEMP/notes.md"
      - name: Build and test
        run: |
          rustup update stable --no-self-update
          npm test
      - name: Gather the assets
        run: |
          mkdir assets
          cp main.js manifest.json styles.css dist/vaultwright.mcpb assets
          npm pack --ignore-scripts --pack-destination assets
      - uses: actions/attest-build-provenance@v3
        with:
          subject-path: assets/*
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: >-
          gh release create "$GITHUB_REF_NAME" assets/* --repo "$GITHUB_REPOSITORY" --draft --verify-tag
          --title "$GITHUB_REF_NAME" --notes-file "$RUNNER_TEMP/notes.md"
