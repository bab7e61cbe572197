name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-22.04, platform: linux_amd64 }
          - { runner: ubuntu-22.04-arm, platform: linux_arm64 }
          - { runner: macos-latest, platform: darwin_arm64 }
          - { runner: windows-latest, platform: windows_amd64, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - run: cargo build --release --locked --all-features
      - name: Upgrade the example with the built binary
        run: target/release/statemig upgrade testdata/example.tfstate --out "$RUNNER_TEMP/example.tfstate"
      - run: |
          cp "target/release/statemig${{ matrix.suffix }}" .
          tar -czf "statemig_${GITHUB_REF_NAME}_${{ matrix.platform }}.tar.gz" "statemig${{ matrix.suffix }}" LICENSE README.md docs
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: "*.tar.gz"

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: |
          sha256sum -- *.tar.gz >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes -- *.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
