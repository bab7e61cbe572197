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
    env:
      BINARY: statemig${{ matrix.suffix }}
      PLATFORM: ${{ matrix.platform }}
    steps:
      - uses: actions/checkout@v7
      - run: rustup update stable
      - run: cargo build --release --locked --features backends
      - name: Upgrade and restore the example with the built binary
        run: tools/try-binary "target/release/$BINARY"
      - run: |
          cp "target/release/$BINARY" .
          tar -czf "statemig_${GITHUB_REF_NAME}_$PLATFORM.tar.gz" "$BINARY" LICENSE README.md docs
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.platform }}
          path: "*.tar.gz"

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: |
          sha256sum -- *.tar.gz >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes -- *.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
