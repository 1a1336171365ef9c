# Binding a network to arrays, and running it.

"The sizes of a network's arguments and auxiliary states, given those of some."
function infer_sizes(network::SymbolicNode, known::Dict{Symbol,Vector{Int}})
    names = string.(keys(known))
    starts = Cuint[0; cumsum(map(length, values(known)))]
    extents = Cint[extent for dims in values(known) for extent in reverse(dims)]
    # Each holds the answers for the arguments, the outputs and the states.
    counts = [Ref{Cuint}() for _ in 1:3]
    ranks = [Ref{Ptr{Cint}}() for _ in 1:3]
    shapes = [Ref{Ptr{Ptr{Cint}}}() for _ in 1:3]
    @mxcall MXSymbolInferShapePartialEx(
        network::Handle, length(names)::Cuint, names::Ptr{Cstring},
        starts::Ptr{Cuint}, extents::Ptr{Cint},
        counts[1]::Ref{Cuint}, ranks[1]::Ref{Ptr{Cint}}, shapes[1]::Ref{Ptr{Ptr{Cint}}},
        counts[2]::Ref{Cuint}, ranks[2]::Ref{Ptr{Cint}}, shapes[2]::Ref{Ptr{Ptr{Cint}}},
        counts[3]::Ref{Cuint}, ranks[3]::Ref{Ptr{Cint}}, shapes[3]::Ref{Ptr{Ptr{Cint}}},
        Ref{Cint}()::Ref{Cint},
    )
    return Vector{Int}[
        reverse(copy_list(unsafe_load(shapes[list][], index), unsafe_load(ranks[list][], index)))
        for list in (1, 3) for index in 1:counts[list][]
    ]
end

"The element types of a network's arguments and auxiliary states, given those of some."
function infer_types(network::SymbolicNode, known::Dict{Symbol,DataType})
    names, codes = string.(keys(known)), Cint[type_code(T) for T in values(known)]
    counts = [Ref{Cuint}() for _ in 1:3]
    types = [Ref{Ptr{Cint}}() for _ in 1:3]
    @mxcall MXSymbolInferTypePartial(
        network::Handle, length(names)::Cuint, names::Ptr{Cstring}, codes::Ptr{Cint},
        counts[1]::Ref{Cuint}, types[1]::Ref{Ptr{Cint}},
        counts[2]::Ref{Cuint}, types[2]::Ref{Ptr{Cint}},
        counts[3]::Ref{Cuint}, types[3]::Ref{Ptr{Cint}},
        Ref{Cint}()::Ref{Cint},
    )
    inferred = [copy_list(types[1][], counts[1][]); copy_list(types[3][], counts[3][])]
    return DataType[code < 0 ? Float32 : element_type(code) for code in inferred]
end

"The names of all the arrays that a network reads."
list_arrays(network::SymbolicNode) = [list_arguments(network); list_auxiliary_states(network)]

"Add zeros to `arrays` for each argument and auxiliary state that it lacks."
function complete!(arrays::NamedArrays, network::SymbolicNode, context::Context)
    sizes = infer_sizes(network, Dict(name => x.dims for (name, x) in arrays))
    types = infer_types(network, Dict(name => eltype(x) for (name, x) in arrays))
    for (name, dims, T) in zip(list_arrays(network), sizes, types)
        haskey(arrays, name) && continue
        if isempty(dims) || any(<(1), dims)
            throw(ArgumentError("the size of `$name` is unknown. Add it to the provider's arrays."))
        end
        arrays[name] = filled(0, T, dims, context)
    end
    return arrays
end

"A network, bound to the arrays that it reads and writes."
mutable struct Executor <: Resource
    handle::Handle
    const arrays::NamedArrays
    const outputs::Vector{NDArray}
end

function Executor(
    network::SymbolicNode, context::Context, arrays::NamedArrays, gradients::NamedArrays
)
    names = list_arguments(network)
    arguments = NDArray[arrays[name] for name in names]
    states = NDArray[arrays[name] for name in list_auxiliary_states(network)]
    targets = Handle[haskey(gradients, name) ? gradients[name].handle : C_NULL for name in names]
    is_wanted = Cuint[haskey(gradients, name) for name in names]
    handle, count, outputs = Ref{Handle}(), Ref{Cuint}(), Ref{Ptr{Handle}}()
    GC.@preserve gradients @mxcall MXExecutorBind(
        network::Handle, context.device_type::Cint, context.device_id::Cint,
        length(names)::Cuint, arguments::Ptr{Handle}, targets::Ptr{Handle}, is_wanted::Ptr{Cuint},
        length(states)::Cuint, states::Ptr{Handle}, handle::Ref{Handle},
    )
    @mxcall MXExecutorOutputs(handle[]::Handle, count::Ref{Cuint}, outputs::Ref{Ptr{Handle}})
    executor = Executor(handle[], arrays, map(NDArray, copy_list(outputs[], count[])))
    return finalizer(free, executor)
end

function free(executor::Executor)
    IS_EXITING[] || @ccall libmxnet.MXExecutorFree(executor::Handle)::Cint
    executor.handle = C_NULL
    return nothing
end

"Call `f(executor)`, and free it at once: the garbage collector cannot see how large it is."
function with_executor(f, arguments...)
    executor = Executor(arguments...)
    try
        return f(executor)
    finally
        finalize(executor)
    end
end

function forward!(executor::Executor; is_training::Bool)
    @mxcall MXExecutorForward(executor::Handle, is_training::Cint)
    return nothing
end

function backward!(executor::Executor)
    try
        @mxcall MXExecutorBackward(executor::Handle, 0::Cuint, C_NULL::Ptr{Handle})
    catch cause
        # The library wants to be given the gradient of any output that is not a loss.
        cause isa MXError && occursin("head_grad", cause.msg) || rethrow()
        throw(ArgumentError("a network must end in a loss, such as SoftmaxOutput, to be trained"))
    end
    return nothing
end
