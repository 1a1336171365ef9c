# Stands in for conda-forge's global pinning when rerendering: recipe/conda_build_config.yaml
# holds this recipe's pins, and conda-smithy needs only these keys besides.
channel_sources:
  - conda-forge
channel_targets:
  - conda-forge main
docker_image:                             # [linux]
  - condaforge/linux-anvil-x86_64:alma9   # [linux64]
  - condaforge/linux-anvil-aarch64:alma9  # [aarch64]
# windows-latest no longer has Visual Studio 2022.
github_actions_labels:                    # [win]
  - windows-2022                          # [win]
