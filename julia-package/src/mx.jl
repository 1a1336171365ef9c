"""
The interface of MXNet. Every operator of the library is here too, with its help: try
`?mx.Convolution`.
"""
module mx

# This is a module of its own because operators such as `sum` hide Base's functions.
using ..MXNet: MXError, seed!, waitall
using ..MXNet: Context, cpu, gpu, num_gpus
using ..MXNet: NDArray, context, filled
using ..MXNet: SymbolicNode, Variable, Group, @chain, Operator, get_internals
using ..MXNet: list_arguments, list_auxiliary_states, list_outputs
using ..MXNet: ArrayDataProvider, FeedForward, fit, predict, load_checkpoint, save_checkpoint
using ..MXNet: NormalInitializer, UniformInitializer, XavierInitializer
using ..MXNet: ADAM, SGD, Accuracy, MSE

for (name, value) in (:zeros => 0, :ones => 1)
    @eval begin
        """
            $($(string(name)))([T=Float32], dims...)
            $($(string(name)))([T=Float32], dims::Tuple, context=cpu())

        An [`NDArray`](@ref) of that size, in which every element is $($value).
        """
        function $name(T::Type, dims::Tuple{Vararg{Integer}}, context::Context=cpu())
            return filled($value, T, collect(Int, dims), context)
        end
        $name(dims::Tuple{Vararg{Integer}}, context::Context=cpu()) = $name(Float32, dims, context)
        $name(T::Type, dims::Integer...) = $name(T, dims)
        $name(dims::Integer...) = $name(Float32, dims)
    end
end

# The build generates this file from the library's operator registry.
include("operators.jl")

end
