# Running the library's operators on arrays, and adding them to networks.

"A parameter's value as the library reads it."
parameter_text(value::Union{Real,Symbol,AbstractString}) = string(value)
parameter_text(value::Union{Rational,AbstractIrrational}) = string(Float64(value))
parameter_text(::Nothing) = "None"
parameter_text(T::Type) = lowercase(string(T))
parameter_text(values::AbstractVector) = "(" * join(map(parameter_text, values), ",") * ")"
parameter_text(values::Tuple) = parameter_text(reverse!(collect(Any, values)))
parameter_text(value) = throw(ArgumentError("a $(typeof(value)) cannot be an operator's parameter"))

"The names of an operator's parameters, and their values as text."
function parameter_lists(parameters)
    names = String[string(name) for (name, _) in parameters]
    values = String[parameter_text(value) for (_, value) in parameters]
    return names, values
end

function operator_handle(operator::String)
    handle = Ref{Handle}()
    @mxcall NNGetOpHandle(operator::Cstring, handle::Ref{Handle})
    return handle[]
end

"Queue an operator. The result is `out` if given, or else a new array, or a vector of several."
function compute(operator::String, inputs::Vector{NDArray}, parameters; out=nothing)
    names, values = parameter_lists(parameters)
    given = isnothing(out) ? Handle[] : Handle[Base.unsafe_convert(Handle, x) for x in vcat(out)]
    count = Ref{Cint}(length(given))
    outputs = Ref{Ptr{Handle}}(isnothing(out) ? C_NULL : pointer(given))
    GC.@preserve out given @mxcall MXImperativeInvoke(
        operator_handle(operator)::Handle, length(inputs)::Cint, inputs::Ptr{Handle},
        count::Ref{Cint}, outputs::Ref{Ptr{Handle}},
        length(names)::Cint, names::Ptr{Cstring}, values::Ptr{Cstring},
    )
    isnothing(out) || return out
    results = map(NDArray, copy_list(outputs[], count[]))
    return length(results) == 1 ? only(results) : results
end

function compute(operator::String, inputs::NDArray...; out=nothing, parameters...)
    return compute(operator, NDArray[inputs...], parameters; out)
end

const NAME_COUNTS = Dict{String,Int}()

"A name for a node that was given none, such as fullyconnected0."
function next_name(operator::String)
    stem = lowercase(operator)
    count = @lock LIBRARY_LOCK NAME_COUNTS[stem] = get(NAME_COUNTS, stem, 0) + 1
    return string(stem, count - 1)
end

"Make a node. `inputs` go by position unless `roles` names them. Missing ones become variables."
function compose(
    operator::String, inputs::Vector{SymbolicNode}, parameters; roles=Symbol[], name=nothing
)
    names, values = parameter_lists(parameters)
    handle = Ref{Handle}()
    @mxcall MXSymbolCreateAtomicSymbol(
        operator_handle(operator)::Handle, length(names)::Cuint,
        names::Ptr{Cstring}, values::Ptr{Cstring}, handle::Ref{Handle},
    )
    node = SymbolicNode(handle[])
    node_name = isnothing(name) ? next_name(operator) : string(name)
    role_names = isempty(roles) ? C_NULL : string.(roles)
    @mxcall MXSymbolCompose(
        node::Handle, node_name::Cstring, length(inputs)::Cuint,
        role_names::Ptr{Cstring}, inputs::Ptr{Handle},
    )
    return node
end

"""
    Operator

An operator of the library, as a function. On arrays it computes, into `out` if that is given. On
nodes it makes a node, called `name` if that is given.
"""
struct Operator <: Function
    name::String
    inputs::Vector{Symbol}
    parameters::Vector{Symbol}
    takes_list::Bool
    "The parameter that must hold the number of inputs."
    count_parameter::Union{Symbol,Nothing}
end

function Operator(name; inputs, parameters, takes_list=false, count_parameter=nothing)
    return Operator(name, inputs, parameters, takes_list, count_parameter)
end

Base.nameof(operator::Operator) = Symbol(operator.name)
Base.show(io::IO, operator::Operator) = print(io, "mx.", operator.name)
Base.show(io::IO, ::MIME"text/plain", operator::Operator) = print(io, operator, " (operator)")

(operator::Operator)(arguments...; name=nothing, out=nothing, keywords...) =
    apply(operator, Any[arguments...], Dict{Symbol,Any}(keywords), name, out)

function apply(operator::Operator, arguments::Vector{Any}, keywords::Dict{Symbol,Any}, name, out)
    inputs, roles = take_inputs!(keywords, operator, arguments)
    check_parameters(operator, keywords)
    if !isnothing(operator.count_parameter)
        keywords[operator.count_parameter] = length(inputs)
    end
    is_in_order = roles == first(operator.inputs, length(roles))
    if all(input -> input isa SymbolicNode, inputs)
        isnothing(out) || throw(ArgumentError("$operator takes `out` only with NDArrays"))
        nodes = Vector{SymbolicNode}(inputs)
        return compose(operator.name, nodes, keywords; roles=is_in_order ? Symbol[] : roles, name)
    elseif all(input -> input isa NDArray, inputs)
        if !is_in_order
            absent = first(setdiff(operator.inputs, roles))
            throw(ArgumentError("$operator lacks its input `$absent`"))
        end
        return compute(operator.name, Vector{NDArray}(inputs), keywords; out)
    end
    throw(ArgumentError(
        "the inputs of $operator must be all NDArrays or all SymbolicNodes, and they are: " *
        "$(join(typeof.(inputs), ", ")). Give parameters by keyword.",
    ))
end

"Remove the inputs from `keywords`. Return all inputs in order, with their names unless a list."
function take_inputs!(keywords::Dict{Symbol,Any}, operator::Operator, arguments::Vector{Any})
    inputs = copy(arguments)
    roles = first(operator.inputs, length(arguments))
    for role in operator.inputs
        haskey(keywords, role) || continue
        role in roles && throw(ArgumentError("$operator was given its input `$role` twice"))
        push!(inputs, pop!(keywords, role))
        push!(roles, role)
    end
    if operator.takes_list
        inputs = reduce(vcat, inputs; init=Any[])
    elseif length(inputs) > length(operator.inputs)
        throw(ArgumentError(
            "$operator was given $(length(inputs)) inputs, and has only: " *
            "$(join(operator.inputs, ", ")). Give parameters by keyword.",
        ))
    end
    isempty(inputs) && throw(ArgumentError("$operator needs an input"))
    return inputs, roles
end

# Operators that have no parameters would ignore a misspelt keyword.
function check_parameters(operator::Operator, keywords::Dict{Symbol,Any})
    for key in keys(keywords)
        key in operator.parameters && continue
        known = join([operator.inputs; operator.parameters], ", ")
        throw(ArgumentError("$operator has no keyword `$key`. It has: $known."))
    end
end
