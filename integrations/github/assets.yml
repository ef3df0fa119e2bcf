# Cooks a game's art, holds it to its budgets, and compares a picture with the approved one.
# Copy it to .github/workflows/, and set the repository variables PIPELINE_GIT and PIPELINE_REV to the address of this
# project's repository and the commit to use.
name: Assets

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  cook:
    runs-on: ubuntu-24.04
    env:
      FIRECOOK_CACHE: ${{ github.workspace }}/.firecook-cache
      FIRECOOK_CACHE_SIZE: 2GB
    steps:
      - uses: actions/checkout@v4
        with:
          lfs: true

      - name: Restore the programs
        id: programs
        uses: actions/cache@v4
        with:
          path: .tools
          key: firecook-programs-${{ runner.os }}-${{ vars.PIPELINE_REV }}
      - name: Build the programs
        if: steps.programs.outputs.cache-hit != 'true'
        env:
          PIPELINE_GIT: ${{ vars.PIPELINE_GIT }}
          PIPELINE_REV: ${{ vars.PIPELINE_REV }}
        run: cargo install --locked --root .tools --git "$PIPELINE_GIT" --rev "$PIPELINE_REV" firecook fireplay
      - name: Install a software Vulkan driver
        run: sudo apt-get update && sudo apt-get install -y libvulkan1 mesa-vulkan-drivers

      - name: Restore cooked textures and meshes
        uses: actions/cache@v4
        with:
          path: .firecook-cache
          key: firecook-cache-${{ github.sha }}
          restore-keys: firecook-cache-
      - name: Cook
        run: .tools/bin/firecook art/ -o packs/ --root . --strict
      - name: Validate
        run: .tools/bin/firecook validate packs --budget firecook.toml --junit reports/packs.xml
      - name: Compare a picture
        run: >-
          .tools/bin/fireplay packs/level.pack --size 960x540 --time 0
          --screenshot reports/level.png --compare approved/level.png

      - name: Keep the reports
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: reports
          path: reports
      - name: Keep the packs
        uses: actions/upload-artifact@v4
        with:
          name: packs
          path: packs
