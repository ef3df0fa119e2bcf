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
      - uses: actions/checkout@v7
        with:
          lfs: true

      - name: Restore the programs
        id: programs
        uses: actions/cache/restore@v6
        with:
          path: .tools
          key: firecook-programs-${{ runner.os }}-${{ vars.PIPELINE_REV }}
      - name: Build the programs
        if: steps.programs.outputs.cache-hit != 'true'
        env:
          PIPELINE_GIT: ${{ vars.PIPELINE_GIT }}
          PIPELINE_REV: ${{ vars.PIPELINE_REV }}
        run: cargo install --locked --root .tools --git "$PIPELINE_GIT" --rev "$PIPELINE_REV" firecook fireplay
      # actions/cache saves only when the whole job passes, and a first run has no approved picture yet.
      - name: Save the programs
        if: steps.programs.outputs.cache-hit != 'true'
        uses: actions/cache/save@v6
        with:
          path: .tools
          key: ${{ steps.programs.outputs.cache-primary-key }}
      - name: Install a software Vulkan driver
        run: sudo apt-get update && sudo apt-get install -y libvulkan1 mesa-vulkan-drivers

      - name: Restore cooked textures and meshes
        id: cooked
        uses: actions/cache/restore@v6
        with:
          path: .firecook-cache
          key: firecook-cache-${{ github.sha }}
          restore-keys: firecook-cache-
      - name: Cook
        run: .tools/bin/firecook art/ -o packs/ --root . --strict
      - name: Save cooked textures and meshes
        if: always() && steps.cooked.outcome == 'success' && steps.cooked.outputs.cache-hit != 'true'
        uses: actions/cache/save@v6
        with:
          path: .firecook-cache
          key: ${{ steps.cooked.outputs.cache-primary-key }}
      - name: Validate
        run: .tools/bin/firecook validate packs --budget firecook.toml --junit reports/packs.xml
      # Versions of Mesa differ in their anisotropic filtering. Make the approved picture with the same options.
      - name: Compare a picture
        run: >-
          .tools/bin/fireplay packs/level.pack --size 960x540 --time 0 --anisotropy 1
          --screenshot reports/level.png --compare approved/level.png

      - name: Keep the reports
        if: always()
        uses: actions/upload-artifact@v7
        with:
          name: reports
          path: reports
      - name: Keep the packs
        uses: actions/upload-artifact@v7
        with:
          name: packs
          path: packs
