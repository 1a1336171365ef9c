"Draws a model's first weights, by a method of `draw(initializer, dims)`."
abstract type AbstractInitializer end

"""
    UniformInitializer(scale=0.07)

Draw weights evenly from `-scale` to `scale`.
"""
struct UniformInitializer <: AbstractInitializer
    scale::Float64
end

UniformInitializer() = UniformInitializer(0.07)

function draw(initializer::UniformInitializer, dims::Vector{Int})
    return initializer.scale .* (2 .* rand(prod(dims)) .- 1)
end

"""
    NormalInitializer(; μ=0, σ=0.01)

Draw weights from a normal distribution.
"""
@kwdef struct NormalInitializer <: AbstractInitializer
    μ::Float64 = 0
    σ::Float64 = 0.01
end

function draw(initializer::NormalInitializer, dims::Vector{Int})
    return initializer.μ .+ initializer.σ .* randn(prod(dims))
end

"""
    XavierInitializer(; magnitude=3)

Draw weights evenly, up to `√(magnitude / fan)` in size. `fan` is the mean of the numbers of
inputs and outputs that a unit of the layer has.
"""
@kwdef struct XavierInitializer <: AbstractInitializer
    magnitude::Float64 = 3
end

function draw(initializer::XavierInitializer, dims::Vector{Int})
    kernel_size = prod(dims[1:(end - 2)])
    fan_in, fan_out = prod(dims[1:(end - 1)]), kernel_size * dims[end]
    scale = sqrt(initializer.magnitude / ((fan_in + fan_out) / 2))
    return draw(UniformInitializer(scale), dims)
end

const STARTING_VALUES = ("bias" => 0.0, "beta" => 0.0, "mean" => 0.0, "gamma" => 1.0, "var" => 1.0)

"""
The number with which a parameter starts, or `nothing` if it is drawn. An operator may say so in
the parameter's `__init__` attribute, whose text is `hint`. Otherwise the end of its name decides.
"""
function starting_value(name::Symbol, hint::String)
    occursin(r"^(\[\")?zero"i, hint) && return 0.0
    occursin(r"^(\[\")?one"i, hint) && return 1.0
    constant = match(r"^\[\"constant\", \{\"value\": ([-+.e\d]+)\}"i, hint)
    isnothing(constant) || return parse(Float64, constant[1])
    for (suffix, value) in STARTING_VALUES
        endswith(string(name), suffix) && return value
    end
    return nothing
end

function initialize!(parameter::NDArray, name::Symbol, hint::String, initializer)
    value = starting_value(name, hint)
    isnothing(value) || return fill!(parameter, value)
    return upload!(parameter, convert(Vector{eltype(parameter)}, draw(initializer, parameter.dims)))
end
