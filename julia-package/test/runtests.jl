using MXNet
using Test

@testset "MXNet" begin
    include("arrays.jl")
    include("networks.jl")
    include("training.jl")
    include("checkpoints.jl")
end
