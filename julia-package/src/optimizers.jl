"Improves weights, by methods of `state_count(optimizer)` and `update!(optimizer, ...)`."
abstract type AbstractOptimizer end

"A weight in training, with what its optimizer remembers about it."
struct Trainable
    weight::NDArray
    gradient::NDArray
    states::Vector{NDArray}
    "The factors of the learning rate and the weight decay, which a network from Python may set."
    η_factor::Float64
    λ_factor::Float64
end

"""
    SGD(; η=0.01, μ=0, λ=0)

Stochastic gradient descent, with the learning rate `η`, the momentum `μ` and the weight decay `λ`.
"""
@kwdef struct SGD <: AbstractOptimizer
    η::Float64 = 0.01
    μ::Float64 = 0
    λ::Float64 = 0
end

state_count(::SGD) = 1

function update!((; η, μ, λ)::SGD, each::Trainable, step::Int, batch_size::Int)
    return compute(
        "sgd_mom_update", each.weight, each.gradient, each.states...;
        lr=η * each.η_factor, wd=λ * each.λ_factor, rescale_grad=1 / batch_size,
        momentum=μ, out=each.weight,
    )
end

"""
    ADAM(; η=0.001, β1=0.9, β2=0.999, ϵ=1e-8, λ=0)

Adam, with the learning rate `η` and the weight decay `λ`.
"""
@kwdef struct ADAM <: AbstractOptimizer
    η::Float64 = 0.001
    β1::Float64 = 0.9
    β2::Float64 = 0.999
    ϵ::Float64 = 1e-8
    λ::Float64 = 0
end

state_count(::ADAM) = 2

function update!((; η, β1, β2, ϵ, λ)::ADAM, each::Trainable, step::Int, batch_size::Int)
    # The operator leaves it to us to correct for the averages' start at zero.
    correction = sqrt(1 - β2^step) / (1 - β1^step)
    return compute(
        "adam_update", each.weight, each.gradient, each.states...;
        lr=η * each.η_factor * correction, wd=λ * each.λ_factor, rescale_grad=1 / batch_size,
        beta1=β1, beta2=β2, epsilon=ϵ, out=each.weight,
    )
end
