"""
Apache MXNet for Julia, with the core of MXNet.jl's interface. Everything is in [`mx`](@ref).
"""
module MXNet

using Libdl: dlopen, dlsym
using Random: Random, randperm

export mx

include("library.jl")
include("context.jl")
include("ndarray.jl")
include("symbolic_node.jl")
include("operator.jl")
include("arithmetic.jl")
include("provider.jl")
include("initializers.jl")
include("optimizers.jl")
include("metrics.jl")
include("executor.jl")
include("model.jl")
include("training.jl")
include("array_file.jl")
include("checkpoint.jl")
include("exit.jl")
include("mx.jl")

function __init__()
    load_library()
    finalizer(_ -> finish_work(), UNTIL_EXIT)
    return nothing
end

include("precompile.jl")

end
