"""
    SymbolicNode

A network: an operator, and everything that it reads. Start one with [`Variable`](@ref).
`node[1]` or `node[:fc1_output]` picks one of several outputs.
"""
mutable struct SymbolicNode <: Resource
    handle::Handle

    SymbolicNode(handle::Handle) = finalizer(free, new(handle))
end

function free(node::SymbolicNode)
    IS_EXITING[] || @ccall libmxnet.MXSymbolFree(node::Handle)::Cint
    node.handle = C_NULL
    return nothing
end

# Nothing changes a node, and the default would give one handle two owners.
Base.deepcopy_internal(node::SymbolicNode, ::IdDict) = node

function Base.show(io::IO, node::SymbolicNode)
    return print(io, "SymbolicNode(", join(list_outputs(node), ", "), ")")
end

"""
    Variable(name)

An input of a network, such as `Variable(:data)`.
"""
function Variable(name::Union{Symbol,AbstractString})
    handle = Ref{Handle}()
    @mxcall MXSymbolCreateVariable(String(name)::Cstring, handle::Ref{Handle})
    return SymbolicNode(handle[])
end

"""
    Group(nodes...)

One network with the outputs of all the `nodes`.
"""
function Group(node::SymbolicNode, others::SymbolicNode...)
    nodes, handle = [node, others...], Ref{Handle}()
    @mxcall MXSymbolCreateGroup(length(nodes)::Cuint, nodes::Ptr{Handle}, handle::Ref{Handle})
    return SymbolicNode(handle[])
end

"""
    get_internals(node)

A group of every value in the network, from which `[:fc1_output]` picks one.
"""
function get_internals(node::SymbolicNode)
    handle = Ref{Handle}()
    @mxcall MXSymbolGetInternals(node::Handle, handle::Ref{Handle})
    return SymbolicNode(handle[])
end

function Base.getindex(node::SymbolicNode, index::Integer)
    index in eachindex(list_outputs(node)) || throw(BoundsError(node, index))
    handle = Ref{Handle}()
    @mxcall MXSymbolGetOutput(node::Handle, (index - 1)::Cuint, handle::Ref{Handle})
    return SymbolicNode(handle[])
end

function Base.getindex(node::SymbolicNode, name::Union{Symbol,AbstractString})
    index = findfirst(==(Symbol(name)), list_outputs(node))
    isnothing(index) && throw(KeyError(name))
    return node[index]
end

copy_names(names::Ptr{Cstring}, count::Integer) = Symbol.(unsafe_string.(copy_list(names, count)))

"""
    list_arguments(node)

The names of a network's inputs and weights.
"""
function list_arguments(node::SymbolicNode)
    count, names = Ref{Cuint}(), Ref{Ptr{Cstring}}()
    @mxcall MXSymbolListArguments(node::Handle, count::Ref{Cuint}, names::Ref{Ptr{Cstring}})
    return copy_names(names[], count[])
end

"""
    list_auxiliary_states(node)

The names of the arrays that a network updates without gradients, such as `BatchNorm`'s mean.
"""
function list_auxiliary_states(node::SymbolicNode)
    count, names = Ref{Cuint}(), Ref{Ptr{Cstring}}()
    @mxcall MXSymbolListAuxiliaryStates(node::Handle, count::Ref{Cuint}, names::Ref{Ptr{Cstring}})
    return copy_names(names[], count[])
end

"""
    list_outputs(node)

The names of a network's outputs.
"""
function list_outputs(node::SymbolicNode)
    count, names = Ref{Cuint}(), Ref{Ptr{Cstring}}()
    @mxcall MXSymbolListOutputs(node::Handle, count::Ref{Cuint}, names::Ref{Ptr{Cstring}})
    return copy_names(names[], count[])
end

"The value of the attribute `key` on each node of a network that has it, by the node's name."
function attribute_values(node::SymbolicNode, key::String)
    count, list = Ref{Cuint}(), Ref{Ptr{Cstring}}()
    @mxcall MXSymbolListAttr(node::Handle, count::Ref{Cuint}, list::Ref{Ptr{Cstring}})
    texts = unsafe_string.(copy_list(list[], 2 * count[]))
    suffix = '$' * key
    return Dict{Symbol,String}(
        Symbol(chopsuffix(name, suffix)) => value for
        (name, value) in Iterators.partition(texts, 2) if endswith(name, suffix)
    )
end

function to_json(node::SymbolicNode)
    json = Ref{Cstring}()
    @mxcall MXSymbolSaveToJSON(node::Handle, json::Ref{Cstring})
    return unsafe_string(json[])
end

function from_json(json::String)
    # The library would take the end of the text for the missing brackets.
    endswith(rstrip(json), '}') || throw(MXError("it is cut short, or is not JSON"))
    handle = Ref{Handle}()
    @mxcall MXSymbolCreateFromJSON(json::Cstring, handle::Ref{Handle})
    return SymbolicNode(handle[])
end

"""
    @mx.chain a => f(k=1) => g()

Pass each result as the first argument of the next call: `g(f(a, k=1))`.
"""
macro chain(layers)
    result, calls... = links(layers)
    for call in calls
        result = with_first_argument(call, result)
    end
    return esc(result)
end

function links(chain)
    is_pair = Meta.isexpr(chain, :call, 3) && chain.args[1] == :(=>)
    return is_pair ? Any[links(chain.args[2]); links(chain.args[3])] : Any[chain]
end

function with_first_argument(call, argument)
    Meta.isexpr(call, :call) || return Expr(:call, call, argument)
    # Keywords that follow a semicolon are stored before the other arguments.
    has_semicolon = Meta.isexpr(get(call.args, 2, nothing), :parameters)
    return Expr(:call, insert!(copy(call.args), has_semicolon ? 3 : 2, argument)...)
end
