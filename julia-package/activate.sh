# Lets `using MXNet` find the package. This runs after Julia's own julia_activate.sh, which sets
# both variables afresh. julia_deactivate.sh restores them, so there is nothing for us to undo.
export JULIA_LOAD_PATH="${JULIA_LOAD_PATH:-}:$CONDA_PREFIX/share/mxnet-julia"

# Julia compiles a package into its first depot, and fails if it cannot write there.
# The backup is the value that the user had set before activation.
if [ ! -w "$CONDA_PREFIX/share/julia" ]; then
  export JULIA_DEPOT_PATH="${JULIA_DEPOT_PATH_BACKUP:-${HOME:-}/.julia}:${JULIA_DEPOT_PATH:-}"
fi
